// An export takes the filters as the form shows them, also a date that was picked and not yet applied.

const filters = document.getElementById("filters");

for (const link of document.querySelectorAll("[data-export]")) {
  link.addEventListener("click", (event) => {
    if (filters.reportValidity()) link.search = new URLSearchParams(new FormData(filters));
    else event.preventDefault();
  });
}

// Opening and closing a line of siblings. The address says which are open, so updates and Back keep them so.

import { poll } from "./live.js";

export function toggleSiblings(link) {
  if (!link) return;
  const address = new URL(location);
  const { siblings: name } = link.dataset;
  if (address.searchParams.has("open", name)) address.searchParams.delete("open", name);
  else address.searchParams.append("open", name);
  history.replaceState(null, "", address);
  poll({ asked: true });
}

// What makes a page hard to use on a phone: sideways scroll, and targets under 44 px.
() => {
  const faults = [];
  const root = document.documentElement;
  if (root.scrollWidth > root.clientWidth) faults.push(`scrolls sideways: ${root.scrollWidth} px`);

  // WCAG exempts a link inside a sentence, whose size is set by the text around it.
  const inASentence = (target) =>
    getComputedStyle(target).display === "inline" &&
    [...target.parentElement.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && /\p{L}/u.test(node.data));
  const isLarge = (target) => {
    const { width, height } = target.getBoundingClientRect();
    return Math.min(width, height) >= 43.5;
  };
  for (const target of document.querySelectorAll("a[href], button, input, select, textarea, summary")) {
    if (!target.checkVisibility({ visibilityProperty: true }) || inASentence(target)) continue;
    const isTickBox = target.matches("[type=checkbox], [type=radio]");
    if (![target, ...(isTickBox ? target.labels : [])].some(isLarge)) {
      faults.push(`is under 44 px: ${target.outerHTML.replace(/\s+/g, " ").slice(0, 140)}`);
    }
  }
  return faults;
}

// Scrolls each table and page picture so that its first cited cell or box is in view.

export function reveal(root) {
  for (const frame of root.querySelectorAll(".exhibit .scroll")) {
    const target = frame.querySelector("mark, rect")?.getBoundingClientRect();
    if (!target) continue;
    const view = frame.getBoundingClientRect();
    // Headings and headers are above a figure, so most of the room is left there.
    frame.scrollTop += Math.max(0, target.top - view.top - view.height * 0.7);
    if (target.right > view.right) {
      frame.scrollLeft += Math.min(target.right - view.right + 24, target.left - view.left - 8);
    }
  }
}

reveal(document);

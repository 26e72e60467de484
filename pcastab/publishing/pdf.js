// Make the one-page rendering fit for paper.
() => {
  document.querySelectorAll("details.solution, details.parameters").forEach((fold) => {
    fold.open = true;
  });
  // A link to a file of this build would lead nowhere, and would show its path.
  document.querySelectorAll("a[href]").forEach((link) => {
    if (link.protocol !== "file:") return;
    const anchor = link.getAttribute("href").split("#").slice(1).join("#");
    const target = [anchor, anchor.split("#").pop()].find((id) => document.getElementById(id));
    if (target) link.setAttribute("href", `#${target}`);
    else link.removeAttribute("href");
  });
}

// Filters the findings of a report page, and moves among them. It only reads text and sets flags.
"use strict";
const byId = (id) => document.getElementById(id);
const findings = [...document.querySelectorAll("section")].map((node) => ({
  node,
  text: node.textContent.toLowerCase(),
}));
const choices = [...document.querySelectorAll("td button")];

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const chosen = choices.filter((button) => button.ariaPressed === "true");
  let shown = 0;
  for (const { node, text } of findings) {
    node.hidden = !(
      byId(node.className + "s").checked &&
      words.every((word) => text.includes(word)) &&
      chosen.every((button) => node.dataset[button.name] === button.value)
    );
    shown += node.hidden ? 0 : 1;
  }
  byId("shown").textContent = `${shown} of ${findings.length} shown`;
}

function choose(chosen) {
  for (const button of choices.filter((other) => other.name === chosen.name))
    button.ariaPressed = String(button === chosen && button.ariaPressed !== "true");
  filter();
}

function clear() {
  byId("search").value = "";
  byId("errors").checked = byId("warnings").checked = true;
  for (const button of choices) button.ariaPressed = "false";
  filter();
}

function move(step) {
  const shown = findings.map(({ node }) => node).filter((node) => !node.hidden);
  const current = shown.indexOf(document.activeElement.closest("section"));
  const next = shown[Math.max(0, Math.min(shown.length - 1, current + step))];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView();
}

function toggleStacks() {
  const stacks = [...(document.activeElement.closest("section")?.querySelectorAll("details") ?? [])];
  const open = stacks.some((stack) => !stack.open);
  for (const stack of stacks) stack.open = open;
}

function toggleTheme() {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.className = (root.className || preferred) === "dark" ? "light" : "dark";
}

const keys = {
  "/": () => byId("search").focus(),
  j: () => move(1),
  k: () => move(-1),
  s: toggleStacks,
  t: toggleTheme,
  Escape: clear,
};
const keysInSearch = { Escape: clear, Enter: () => move(1) };

addEventListener("keydown", (event) => {
  const action = (event.target === byId("search") ? keysInSearch : keys)[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", () => {
  const target = byId(location.hash.slice(1));
  if (target?.hidden) clear();
  target?.scrollIntoView();
});
for (const button of choices) button.addEventListener("click", () => choose(button));
byId("theme").addEventListener("click", toggleTheme);
byId("controls").addEventListener("input", filter);
byId("controls").hidden = false;
filter();

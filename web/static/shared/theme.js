// Not a module, so that it runs before the first paint.
{
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const apply = (chosen) => {
    document.documentElement.dataset.chosenTheme = chosen;
    document.documentElement.dataset.theme = chosen === "auto" ? (dark.matches ? "dark" : "light") : chosen;
  };
  let chosen = "auto";
  try {
    chosen = JSON.parse(localStorage.getItem("shotrock.theme")) ?? chosen;
  } catch {}
  apply(chosen);
  dark.addEventListener("change", () => apply(document.documentElement.dataset.chosenTheme));
  addEventListener("themechosen", (event) => apply(event.detail));
}

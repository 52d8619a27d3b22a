import { Store } from "./store.ts";

const KEY = "hookward-theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

const systemTheme = () => (systemIsDark.matches ? "dark" : "light");

export const theme = new Store("");

function apply(): void {
  const name = localStorage.getItem(KEY) ?? systemTheme();
  document.documentElement.dataset.theme = name;
  theme.set(name);
}

export function followTheme(): void {
  systemIsDark.addEventListener("change", apply);
  apply();
}

/** Switching back to the system's theme means following the system again. */
export function toggleTheme(): void {
  const next = theme.value === "dark" ? "light" : "dark";
  if (next === systemTheme()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, next);
  apply();
}

import start from "./page.js";

globalThis.appFolder = new URL(".", import.meta.url).href;
start().catch(() => {
  document.querySelector("#shell p").textContent =
    "Countersign could not start. Reload the page, or use a current Chrome, Edge, Firefox or Safari.";
});

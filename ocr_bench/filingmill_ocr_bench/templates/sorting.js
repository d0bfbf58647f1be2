// Sorts the list of tables by the column whose button is pressed, lowest first and then highest.
const list = document.querySelector("#tables");
const buttons = [...document.querySelectorAll(".columns button")];
buttons.forEach((button, column) => button.addEventListener("click", () => {
  const sign = button.dataset.order === "up" ? -1 : 1;
  buttons.forEach(other => delete other.dataset.order);
  button.dataset.order = sign > 0 ? "up" : "down";
  const value = row => row.querySelector("summary").children[column].dataset.value;
  const order = (a, b) =>
    (a === "") - (b === "") || sign * (isNaN(a - b) ? a.localeCompare(b) : a - b);
  list.append(...[...list.children].sort((a, b) => order(value(a), value(b))));
}));

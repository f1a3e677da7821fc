// The join card's one button.

document.getElementById("print")?.addEventListener("click", () => print());

// The second click of a double click would do a thing twice, undo it, or hit whatever the first one
// brought up under the pointer. So it is dropped, except on a control with the class `repeats`.

addEventListener(
  "click",
  (event) => {
    const control = event.target instanceof Element && event.target.closest("button, a");
    if (event.detail < 2 || !control || control.matches(".repeats")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

// Making elements. Names and source lines come from the trace, so text is only ever added as text, never as HTML.

// Each child is an element or a string.
function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

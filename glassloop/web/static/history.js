// Gives the browser's history one entry for each thing that the user does, so that Back undoes it.
// Streamlit adds up to three on the way to another page: without the old query, with the new one, and with the new path.

function keepOneEntryForEachAction(actionsSoFar) {
  const push = history.pushState.bind(history);
  let actionsAtLastPush = 0;
  history.pushState = (...entry) => {
    startAnotherPageAtItsTop(entry[2]);
    if (actionsSoFar() === actionsAtLastPush) return history.replaceState(...entry);
    actionsAtLastPush = actionsSoFar();
    push(...entry);
  };
}

// Streamlit would keep the last page's scrolling, which on a phone hides the chat that a row of a table opens.
function startAnotherPageAtItsTop(address) {
  if (new URL(address, location).pathname !== location.pathname) document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);
}

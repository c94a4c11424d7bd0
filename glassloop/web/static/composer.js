// Sends a text message up our own socket, so that no run of the page's script stands between Enter and the answer.
//
// That way is safe only once Python has seen all that the user did before, or the message could overtake a change of
// settings. So we count what the user does outside the input, and pass the count through Streamlit, in line behind
// those changes. Until it has come back, and for a message with files, Streamlit's own input sends as usual.

const INPUT = '[data-testid="stChatInput"]';
const BOX = '[data-testid="stChatInputTextArea"]';
const SEND_BUTTON = '[data-testid="stChatInputSubmitButton"]';
const FILES = '[data-testid="stFileChips"]';
const TYPING = 150; // ms from the first key until the count is passed, so that a paste with Enter causes no extra run

class Composer {
  done = 0;
  unanswered = null; // the text that is on its way
  returned = new Set(); // the ids of the messages that have been put back in the input

  constructor(socket) {
    this.socket = socket;
    for (const type of ["pointerdown", "keydown", "click", "input", "popstate"]) {
      window.addEventListener(type, (event) => this.notice(event), true);
    }
  }

  // Each run of the page's script says what it showed, and the last count that it saw.
  use({ shown, seen }, passCount) {
    Object.assign(this, { shown, seen, passCount });
  }

  notice(event) {
    const { type, target } = event;
    if (!target.closest?.(INPUT)) return void this.done++;
    const isEnter = type === "keydown" && event.key === "Enter" && target.matches(BOX) && !hasModifier(event);
    if (isEnter || (type === "click" && target.closest(SEND_BUTTON))) this.submit(event);
    else if (type === "input" && target.value && event.isTrusted) this.catchUpSoon();
  }

  catchUpSoon() {
    if (this.seen === this.done || this.passed === this.done || this.timer) return;
    this.timer = setTimeout(() => {
      this.timer = null;
      this.passCount((this.passed = this.done));
    }, TYPING);
  }

  submit(event) {
    this.timer = clearTimeout(this.timer);
    const text = document.querySelector(BOX).value;
    const hasFiles = document.querySelector(`${INPUT} ${FILES}`);
    const isReady = this.shown && this.seen === this.done && this.unanswered === null;
    if (isReady && text.trim() && !hasFiles && this.socket.send("send", { text, shown: this.shown })) {
      event.preventDefault();
      event.stopPropagation();
      this.unanswered = text;
      fillBox("");
      document.querySelector(BOX).focus();
    } else if (text || hasFiles) {
      this.done++; // the next message must not overtake this one
    }
  }

  // Also called, with nothing, when the socket has closed.
  answer({ sent, address } = {}) {
    const text = this.unanswered;
    this.unanswered = null;
    if (text === null) return;
    if (!sent) return putBack(text);
    if (location.search) return;
    // A chat has just begun. If the user has done something since, only Python knows whether it is still open.
    if (this.seen === this.done) history.pushState({}, "", `?${new URLSearchParams(address)}`);
    else window.glassloopRedraw();
  }

  // A message that was refused or taken back.
  takeReturned() {
    const message = document.querySelector("[data-returned]");
    if (!message || this.returned.has(message.dataset.returned) || !document.querySelector(BOX)) return;
    this.returned.add(message.dataset.returned);
    putBack(message.textContent);
  }

  // Streamlit makes an empty input when the user comes back from another page.
  keepText() {
    const box = document.querySelector(BOX);
    if (!box || box === this.box) return;
    if (this.box?.value && !box.value) fillBox(this.box.value);
    this.box = box;
  }
}

// Key code 229 is an Enter that only ends a word in an input method.
function hasModifier({ shiftKey, ctrlKey, metaKey, isComposing, keyCode }) {
  return shiftKey || ctrlKey || metaKey || isComposing || keyCode === 229;
}

function putBack(text) {
  fillBox([text, document.querySelector(BOX)?.value].filter(Boolean).join("\n"));
}

// React takes a value only through the prototype's setter and an event.
function fillBox(text) {
  const box = document.querySelector(BOX);
  if (!box) return;
  Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value").set.call(box, text);
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

// The connection to live/route.py. Each one starts with a snapshot, so after a drop it is simply made again.

const FAILURES_BEFORE_RELOAD = 4;

class LiveSocket {
  failures = 0;

  constructor(onPatch, askForTicket, onClose) {
    Object.assign(this, { onPatch, askForTicket, onClose });
  }

  // Each run of the page's script brings a fresh ticket.
  use(connection) {
    const fresh = connection.ticket !== this.connection?.ticket;
    this.connection = connection;
    if (fresh && !this.socket) this.open();
  }

  // False if the socket is down.
  send(action, value) {
    if (this.socket?.readyState !== WebSocket.OPEN) return false;
    this.socket.send(JSON.stringify({ action, value }));
    return true;
  }

  open() {
    clearTimeout(this.retry);
    const { address, ticket } = this.connection;
    const url = Object.assign(new URL(address, location.href), { protocol: location.protocol.replace("http", "ws") });
    const socket = (this.socket = new WebSocket(url, ["glassloop", ticket]));
    let admitted = false;
    socket.onmessage = ({ data }) => {
      if (!admitted) this.report("connected");
      admitted = true;
      this.onPatch(JSON.parse(data));
    };
    socket.onclose = () => {
      this.socket = null;
      this.onClose();
      this.failures = admitted ? 0 : this.failures + 1;
      this.recover(admitted || ticket !== this.connection.ticket);
    };
  }

  recover(ticketMayWork) {
    // A proxy may now send us to another copy of the app than Streamlit's own connection. A reload joins them again.
    if (this.failures >= FAILURES_BEFORE_RELOAD && streamlitIsConnected()) {
      this.report("lost");
      if (!sessionStorage.glassloopReloaded) {
        sessionStorage.glassloopReloaded = "yes";
        return location.reload();
      }
    }
    const wait = Math.min(100 * 2 ** this.failures, 10_000);
    this.retry = setTimeout(() => (ticketMayWork ? this.open() : this.renew()), wait);
  }

  // Streamlit runs the script by itself when it reconnects.
  renew() {
    if (streamlitIsConnected()) this.askForTicket();
  }

  report(state) {
    document.body.dataset.glConnection = state;
    if (state === "connected") sessionStorage.removeItem("glassloopReloaded");
  }
}

function streamlitIsConnected() {
  return document.querySelector(".stApp").dataset.testConnectionState === "CONNECTED";
}

// Google sends its answer here. Only the tab that made up `state` knows which channel to listen on.
const answer = location.hash.slice(1);
history.replaceState(null, "", location.pathname);
new BroadcastChannel(`countersign sign-in ${new URLSearchParams(answer).get("state")}`).postMessage(
  answer,
);
close();

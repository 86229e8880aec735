/** Words are typed, and names in angle brackets are pressed. */
async function strike(app, text, afterEach) {
  for (const [, key, words] of text.matchAll(/<([^>]+)>|([^<]+)/g)) {
    await (key ? app.page.keyboard.press(key) : app.page.keyboard.type(words));
    await afterEach?.();
  }
}

/** The engine hears nothing until the last key is down, as on a slow machine or a huge table. */
export async function keys(app, text) {
  await app.settled();
  await app.page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    const held = [];
    Worker.prototype.postMessage = function (...message) {
      held.push(() => post.apply(this, message));
    };
    window.releaseMessages = () => {
      Worker.prototype.postMessage = post;
      for (const send of held) send();
    };
  });
  await strike(app, text);
  await app.page.evaluate(() => window.releaseMessages());
  await app.settled();
}

/** The page catches up after every key. */
export function slowKeys(app, text) {
  return strike(app, text, () => app.settled());
}

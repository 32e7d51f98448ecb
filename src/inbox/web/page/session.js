// The token is kept for this browser and this port, so it serves every tab, and outlasts the closing of the last one.
// It is worth nothing once the `ui` that issued it has ended.
const { dataset } = document.documentElement;
if (dataset.token) localStorage.setItem('token', dataset.token);
delete dataset.token;
history.replaceState(null, '', '/inbox');

/** Whether the address that opened this tab had been used before. */
export const wasAddressUsed = dataset.refusal === 'used';

export function sessionHeaders() {
  return { authorization: `Bearer ${localStorage.getItem('token')}` };
}

/** Calls back when another tab has opened a new address. @param {() => void} listener */
export function onNewSession(listener) {
  addEventListener('storage', ({ key }) => key === 'token' && listener());
}

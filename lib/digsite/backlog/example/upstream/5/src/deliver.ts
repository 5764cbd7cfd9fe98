import { sign } from "./sign.js";

export interface Webhook {
  /** Where to post it. */
  url: string;
  /** Signed and sent exactly as given. */
  body: string;
}

/** The one place where ferry calls fetch(). */
export async function deliver(hook: Webhook, secret: string): Promise<void> {
  const signature = sign(hook.body, secret);
  const response = await fetch(hook.url, {
    method: "POST",
    headers: { "ferry-signature": signature },
    body: hook.body,
  });
  if (!response.ok) throw new Error(`${hook.url} answered ${response.status}`);
}

/**
 * Calls `tick` until the returned function is called: every `ms`, or in a hidden tab every second.
 *
 * In a tab that has been hidden for five minutes, Chrome runs an interval, or a timeout that was set by a timeout, only
 * once a minute. A seat is not held that long. So each timeout here is set by a message.
 */
export function repeat(tick: () => void, ms: number): () => void {
  const { port1, port2 } = new MessageChannel();
  let timer: ReturnType<typeof setTimeout> | undefined;
  port1.onmessage = () => {
    timer = setTimeout(() => {
      port2.postMessage(null);
      tick();
    }, ms);
  };
  port2.postMessage(null);
  return () => {
    port1.onmessage = null;
    port1.close();
    clearTimeout(timer);
  };
}

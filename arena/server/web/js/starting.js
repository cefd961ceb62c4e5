// The page of a server that is still compiling gives way to the game once that answers.
const timer = setInterval(async () => {
  const health = await fetch("healthz").catch(() => null);
  if (!health?.ok) return;
  clearInterval(timer);
  location.reload();
}, 500);

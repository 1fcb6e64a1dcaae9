// Keeps each element that has data-refresh filled from that address.
for (const element of document.querySelectorAll("[data-refresh]")) {
  let shown = "";
  const refresh = async () => {
    if (!document.hidden) {
      const reply = await fetch(element.dataset.refresh).catch(() => null);
      if (reply?.redirected) return location.reload(); // the session has ended
      const html = reply?.ok ? await reply.text().catch(() => null) : null;
      document.getElementById("stale").hidden = html !== null;
      if (html !== null && html !== shown) element.innerHTML = shown = html;
    }
    setTimeout(refresh, element.dataset.seconds * 1000);
  };
  setTimeout(refresh, element.dataset.seconds * 1000);
}

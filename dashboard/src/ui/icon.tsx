const CIRCLE = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18";

const PATHS = {
  alert: `${CIRCLE}M12 7.5v5.5M12 16.4v.1`,
  bell: "M6 16v-5a6 6 0 0 1 12 0v5l2 2H4zM10 21h4",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "m6 6 12 12M18 6 6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  download: "M12 4v11m-5-5 5 5 5-5M5 20h14",
  erase: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  events: "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1",
  info: `${CIRCLE}M12 11v5.5M12 7.5v.1`,
  moon: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5",
  ok: `${CIRCLE}M8 12.5l3 3 5-6`,
  overview: "M3 12h4l3-7 4 14 3-7h4",
  pause: "M9 5v14M15 5v14",
  play: "M7 5v14l12-7z",
  quarantine: "M3 5h18v4H3zM5 9v10h14V9M10 13h4",
  refresh: "M20 12a8 8 0 1 1-3-6.2L20 8.5M20 4v4.5h-4.5",
  replay: "M4 12a8 8 0 1 0 3-6.2L4 8.5M4 4v4.5h4.5",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14M16 16l4.5 4.5",
  signOut: "M10 4H5v16h5M10 12h10m-4-4 4 4-4 4",
  sun: "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.4 1.4M17.6 17.6 19 19M5 19l1.4-1.4M17.6 6.4 19 5",
  warning: "M12 4 2.5 20h19zM12 10v4.5M12 17.2v.1",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function Brand() {
  const favicon = document.querySelector<HTMLLinkElement>("link[rel=icon]");
  return (
    <span class="brand">
      <img src={favicon?.href} alt="" width={26} height={26} />
      Hookward
    </span>
  );
}

const PATHS = {
  graph:
    "M8 15.5 10.5 8.5M13.5 7.5 17 13M9 18l7-2M9 18a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0M14 6a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0M21 15.5a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0",
  context: "M5 5h14M5 10h14M5 15h8M5 20h5M16 18l2 2 3-4",
  review: "M4 13l3-8h10l3 8v6H4zM4 13h5l1 2h4l1-2h5",
  conversations: "M4 5h16v11h-9l-4 4v-4H4z",
  findings: "M6 21V4M6 5h12l-3 4 3 4H6",
  skills: "M13 3 5 14h6l-1 7 9-11h-6z",
  impact: "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  library: "M12 6C9 4 6 4 3 5v14c3-1 6-1 9 1 3-2 6-2 9-1V5c-3-1-6-1-9 1zM12 6v14",
  tools: "M9 3v5M15 3v5M6 8h12v4a6 6 0 0 1-12 0zM12 18v3",
  profile: "M16 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0M4 21c1-8 15-8 16 0",
  search: "M17 10.5a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0M15.5 15.5 21 21",
  theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  close: "M6 6l12 12M18 6 6 18",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
};

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }) => (
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);

export const IconButton = ({ name, label, onClick }: { name: IconName; label: string; onClick: () => void }) => (
  <button type="button" class="plain" aria-label={label} title={label} onClick={onClick}>
    <Icon name={name} />
  </button>
);

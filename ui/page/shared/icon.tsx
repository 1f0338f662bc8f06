// Strokes on a 16 by 16 grid.
const paths = {
  toolchains: 'M8 1.5l6 3v7l-6 3-6-3v-7zM2 4.5l6 3 6-3M8 7.5v7',
  build: 'M2 9.5h5v4.5H2zM9 9.5h5v4.5H9zM5.5 2.5h5V7h-5z',
  fdo: 'M9 1.5L3 9h4.5L7 14.5 13 7H8.5z',
  debug:
    'M5 6.5h6V11a3 3 0 01-6 0zM6 6.5V5a2 2 0 014 0v1.5M2 9.5h3m6 0h3M2.5 5L5 7m8.5-2L11 7m-8.5 7L5 12m8.5 2L11 12',
  history: 'M8 1.75a6.25 6.25 0 100 12.5 6.25 6.25 0 000-12.5zM8 4.5V8l2.5 1.5',
  compare: 'M2.5 2v12M2.5 4h7v3h-7M2.5 9h11v3h-11',
  profile: 'M2 2.5h12v3H2zM2 5.5h8v3.5H2zM4 9h4v4H4z',
  play: 'M4.5 2.5v11l8.5-5.5z',
  stop: 'M3.5 3.5h9v9h-9z',
  check: 'M3 8.5l3.25 3.25L13 4.5',
  close: 'M4 4l8 8m0-8l-8 8',
  plus: 'M8 3v10M3 8h10',
  back: 'M13 8H3m4-4L3 8l4 4',
  copy: 'M5.5 5.5h8v8h-8zM2.5 10.5v-8h8',
  download: 'M8 2v8.5M4.5 7L8 10.5 11.5 7M2.5 13.5h11',
  search: 'M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.25 10.25L14 14',
  host: 'M2 2.5h12V7H2zM2 9h12v4.5H2zM4.5 4.75h.5M4.5 11.25h.5',
  error: 'M8 1.75a6.25 6.25 0 100 12.5 6.25 6.25 0 000-12.5zM6 6l4 4m0-4l-4 4',
  warning: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1',
  note: 'M8 1.75a6.25 6.25 0 100 12.5 6.25 6.25 0 000-12.5zM8 7.5V11M8 5v.1',
  busy: 'M8 2a6 6 0 016 6 6 6 0 01-6 6 6 6 0 01-6-6',
};

export type IconName = keyof typeof paths;

export function Icon(props: { name: IconName } | { path: string }) {
  return (
    <svg
      class={`icon ${'name' in props ? `icon-${props.name}` : ''}`}
      viewBox="0 0 16 16"
      aria-hidden
    >
      <path d={'name' in props ? paths[props.name] : props.path} />
    </svg>
  );
}

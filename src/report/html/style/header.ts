import { css } from "./css.js";

/** The top of a report: the grade, the notices and what to do next. */
export const HEADER = css`
  .verdict {
    display: grid;
    grid-template-columns: minmax(0, 1.25fr) repeat(3, minmax(0, 1fr));
    margin-top: 1rem;
  }
  .verdict > div + div {
    border-left: 1px solid var(--line);
  }
  .grade {
    background: var(--tint);
    border-radius: 7px 0 0 7px;
  }
  .grade small {
    display: block;
  }
  .grade strong {
    display: block;
    color: var(--tone);
    font-size: 2.1rem;
    line-height: 1.15;
  }
  .ticks {
    display: flex;
    flex-wrap: wrap;
    gap: 2px;
    margin: 0.45rem 0;
  }
  .ticks i {
    width: 7px;
    height: 16px;
    border-radius: 2px;
    background: var(--tone);
  }
  .ticks .skip {
    background: var(--line);
  }
  .notice {
    margin-top: 0.75rem;
    padding: 0.6rem 1rem;
    border-left: 4px solid var(--tone);
  }
  .notice ul {
    margin: 0.2rem 0 0;
    padding-left: 1.4rem;
    font-size: 0.93rem;
  }
  .notice b {
    color: var(--tone);
  }
  .next,
  .covered {
    margin-top: 0.75rem;
    font-size: 0.93rem;
  }
  .next h2 {
    margin: 0 0 0.4rem;
  }
  .next ol {
    margin: 0 0 0.6rem;
    padding-left: 1.4rem;
  }
  .next li + li {
    margin-top: 0.2rem;
  }
  .next dl {
    align-items: baseline;
  }
  .next a {
    display: inline-block;
  }

  @media (max-width: 44rem) {
    .verdict {
      grid-template-columns: minmax(0, 1fr);
    }
    .verdict > div + div {
      padding-block: 0.5rem;
      border-left: 0;
      border-top: 1px solid var(--line);
    }
    .grade {
      border-radius: 7px 7px 0 0;
    }
    .next dl,
    .covered dl {
      grid-template-columns: minmax(0, 1fr);
      gap: 0.1rem;
    }
  }
`;

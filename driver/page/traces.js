/* Choosing among a suite's traces: what each counts for, and which one the address names. */

const WEIGHT_REMARKS = ["not scored", null, "utilization only", "speed only"];
const countsForUtil = ({ weight }) => weight === 1 || weight === 2;

const indexOfLeast = (values) => values.indexOf(Math.min(...values));

/* The first that failed; or else, of those that count for utilization, the least by `measure`. */
function openingTrace(traces, failed, measure) {
  return indexOfLeast(
    traces.map((trace, at) =>
      failed(at) ? -Infinity : countsForUtil(trace) ? measure(at) : Infinity,
    ),
  );
}

/*
 * Keeps the chosen trace in the address, as in page.html#gcc.rep; a second trace of that name is
 * gcc.rep/2. Calls show(index) now and whenever the choice changes. Returns what makes a choice.
 */
function followAddress(traces, opening, show) {
  const fragments = traces.map(({ name }, at) => {
    const earlier = traces.slice(0, at).filter((other) => other.name === name).length;
    return `#${encodeURIComponent(name)}${earlier ? `/${earlier + 1}` : ""}`;
  });
  const showNamed = () => {
    /* Browsers differ in what they escape, and unlike decodeURIComponent this takes any text. */
    const index = fragments.findIndex((each) => unescape(each) === unescape(location.hash));
    show(index < 0 ? opening : index);
  };
  addEventListener("hashchange", showNamed);
  showNamed();
  return (index) => {
    show(index);
    history.replaceState(null, "", fragments[index]);
  };
}

// Draws the timeline. It shares one script element with page.js, which calls it.

/**
 * @param {Source[]} sources
 * @param {Finding[]} findings
 * @returns {Lane[][]} The lanes of each chart, worst first. Logs share a chart if they are of one cluster and time.
 */
function charts(sources, findings) {
  const NEAR = 60 * 60 * 1000;
  /** @type {(Lane | null)[]} */
  const lanes = sources.map((source) => source.period && { source, period: source.period, rows: [], rank: findings.length });
  findings.forEach((finding, rank) => {
    for (const track of finding.tracks) {
      const lane = track.source === null ? null : lanes[track.source];
      if (!lane || track.episodes.length === 0) continue;
      lane.rows.push({ finding, track });
      lane.rank = Math.min(lane.rank, rank);
    }
  });

  /** @type {Lane[][]} */
  const groups = [];
  const timed = lanes.filter((lane) => lane !== null).sort((a, b) => a.period[0] - b.period[0]);
  for (const cluster of Map.groupBy(timed, (lane) => lane.source.cluster).values()) {
    let end = -Infinity;
    for (const lane of cluster) {
      if (lane.period[0] > end + NEAR) groups.push([]);
      groups[groups.length - 1].push(lane);
      end = Math.max(end, lane.period[1]);
    }
  }
  for (const group of groups) group.sort((a, b) => a.rank - b.rank);
  return groups.filter((group) => group[0].rows.length > 0).sort((a, b) => a[0].rank - b[0].rank);
}

/**
 * @param {Lane[]} lanes
 * @param {boolean} zoomed Whether the axis covers only the findings, and not the whole of each log.
 */
function drawChart(lanes, zoomed) {
  const episodes = lanes.flatMap((lane) => lane.rows.flatMap((row) => row.track.episodes));
  const periods = zoomed ? episodes : [...episodes, ...lanes.map((lane) => lane.period)];
  const first = periods.reduce((least, period) => Math.min(least, period[0]), Infinity);
  const last = periods.reduce((most, period) => Math.max(most, period[1]), first);
  const margin = Math.max((last - first) / 50, 500);
  const axis = new Axis(first - margin, last + margin);

  const labels = axis.ticks.map((time) => axis.place(element("span", "tick quiet", axis.label(time)), time));
  const day = new Date(first).toUTCString().slice(5, 11);
  const head = element("div", "row", element("span", "quiet", `${day}, UTC`), element("span", "track", ...labels));
  const chart = element("div", "chart", head);
  appendInPages(chart, lanes, 12, "logs", (lane) => drawLane(lane, axis));
  return chart;
}

/**
 * @param {Lane} lane
 * @param {Axis} axis
 */
function drawLane({ source, period, rows }, axis) {
  const name = element("span", "", source.component ?? source.name, element("span", "quiet", source.component ? source.name : ""));
  name.title = source.name;
  const extent = element("span", "track", axis.place(element("span", "period"), period[0], period[1]));
  const lane = element("div", "", element("div", "row lane", name, extent));
  appendInPages(lane, rows, 8, "findings", ({ finding, track }) => drawRow(finding, track, axis));
  return lane;
}

/**
 * @param {Finding} finding
 * @param {Track} track
 * @param {Axis} axis
 */
function drawRow(finding, track, axis) {
  const marks = element("span", track.latencies.length > 0 ? "track plot" : "track");
  marks.ariaHidden = "true";
  marks.append(...axis.ticks.map((time) => axis.place(element("span", "grid"), time)));
  for (const [start, end, count] of track.episodes) {
    const episode = axis.place(element("span", "episode"), start, end);
    episode.title = `${count} from ${clock(start)} to ${clock(end)}`;
    marks.append(episode);
  }
  const peak = Math.max(...track.latencies.map(([, seconds]) => seconds));
  for (const [time, seconds] of track.latencies) {
    const stem = axis.place(element("span", "stem"), time);
    stem.style.height = `calc((100% - 35px) * ${seconds / peak})`;
    stem.title = `${delay(seconds)} at ${clock(time)}`;
    marks.append(stem);
  }
  const worst = track.latencies.find(([, seconds]) => seconds === peak);
  if (worst) marks.append(axis.place(element("span", "peak quiet", delay(peak)), worst[0]));

  const about = [track.severity, track.folded ? `follows from ${finding.rule}` : track.subject].filter(Boolean);
  const name = element("span", "", element("code", "severity", track.rule), element("span", "quiet", about.join(" · ")));
  name.title = finding.message;
  const row = element("button", `row ${track.severity}`, name, marks);
  row.ariaDescription = `first at ${clock(track.episodes[0][0])}`;
  row.addEventListener("click", () => openFinding(finding));
  return row;
}

class Axis {
  /**
   * @param {number} start
   * @param {number} end
   */
  constructor(start, end) {
    const SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200];
    const DAY = 86400 * 1000;
    const least = (end - start) / (innerWidth < 900 ? 3 : 8);
    const step = SECONDS.map((seconds) => seconds * 1000).find((it) => it >= least) ?? Math.ceil(least / DAY) * DAY;
    this.start = start;
    this.end = end;
    this.showsDays = end - start > DAY;
    /** @type {number[]} */
    this.ticks = [];
    for (let time = Math.ceil(start / step) * step; time <= end; time += step) this.ticks.push(time);
  }

  /** @param {number} time */
  label(time) {
    return this.showsDays ? `${new Date(time).toUTCString().slice(5, 11)} ${clock(time).slice(0, 5)}` : clock(time);
  }

  /**
   * @param {HTMLElement} mark
   * @param {number} from
   * @param {number} [to]
   */
  place(mark, from, to) {
    const percent = (/** @type {number} */ time) => Math.min(Math.max((time - this.start) / (this.end - this.start), 0), 1) * 100;
    mark.style.left = `${percent(from)}%`;
    if (to !== undefined) mark.style.width = `${percent(to) - percent(from)}%`;
    return mark;
  }
}

/** @param {number} time */
function clock(time) {
  return new Date(time).toISOString().slice(11, 19);
}

/** @param {number} seconds */
function delay(seconds) {
  return seconds < 1 ? `${Math.round(seconds * 1000)}ms` : `${Number(seconds.toFixed(2))}s`;
}

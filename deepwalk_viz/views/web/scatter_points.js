// Where the scatter's points go, and how they are painted.
import { SYMBOLS, TAU, clamp, classesOf, el, mix } from "./toolkit.js";

// The places among the plotted `rows` of those `wanted` rows that are plotted.
export function placesOf(wanted, rows) {
  const places = new Map(wanted.map((row) => [row, -1]));
  if (places.size) rows.forEach((row, i) => places.has(row) && places.set(row, i));
  return [...places.values()].filter((i) => i >= 0);
}

export function between(from, to, share) {
  if (!share) return from;
  const blend = (name) => {
    const values = from[name].slice(),
      goals = to[name];
    for (let i = 0; i < values.length; i++) values[i] += (goals[i] - values[i]) * share;
    return values;
  };
  return {
    xy: blend("xy"),
    half: blend("half"),
    centre: blend("centre"),
    unit: mix(from.unit, to.unit, share),
  };
}

// Pixels to a unit of `xy`, the same along both axes, and where its origin falls.
export function viewOf({ width, height, zoom, panX, panY }, { half }) {
  const fit = Math.min((width / 2 - 36) / half[0], (height / 2 - 22) / half[1], width);
  return { scale: fit * zoom, x: width / 2 + panX - 8, y: height / 2 + panY };
}

export function encloses(loop, x, y) {
  let inside = false;
  for (let i = 0, j = loop.length - 1; i < loop.length; j = i++) {
    const a = loop[i],
      b = loop[j];
    if (a[1] > y !== b[1] > y && x < mix(a[0], b[0], (y - a[1]) / (b[1] - a[1]))) inside = !inside;
  }
  return inside;
}

const channels = (hex) => [1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16));
const pixel = ([red, green, blue]) => red | (green << 8) | (blue << 16);

// For each point, its symbol and its colours: several are drawn as the slices of a pie.
export function paintsOf(colors, count, isolated) {
  const paint = (symbol, ...hexes) => ({ symbol, inks: hexes.map((hex) => pixel(channels(hex))) });
  const plain = paint("circle", colors.plain);
  if (colors.ramp) {
    const { low, high, log } = colors.ramp,
      stops = colors.ramp.colors.map(channels);
    const warp = log ? Math.log : Number;
    return Array.from(colors.values, (value) => {
      if (Number.isNaN(value)) return plain;
      const share = clamp((warp(value) - warp(low)) / (warp(high) - warp(low)) || 0, 0, 0.9999);
      const place = share * (stops.length - 1),
        below = Math.floor(place);
      return {
        symbol: "circle",
        inks: [pixel(stops[below].map((c, k) => mix(c, stops[below + 1][k], place % 1)))],
      };
    });
  }
  const single = new Map(colors.classes.map((one) => [one, paint(one.symbol, one.color)]));
  return Array.from({ length: count }, (_, i) => {
    const own = classesOf(colors, i);
    if (own.includes(isolated)) return single.get(isolated);
    return own.length > 1
      ? paint("circle", ...own.map((one) => one.color))
      : (single.get(own[0]) ?? plain);
  });
}

// Stamps points straight into pixels. With 100,000 of them that is far faster than canvas paths,
// and it needs no WebGL, which browsers ration and some lecture-room machines lack.
export function createPainter() {
  const scratch = el("canvas", { width: 48, height: 48 }).getContext("2d", {
    willReadFrequently: true,
  });
  let image, stamps, stampsFor;

  // The pixels that a symbol covers, as (offset, opacity, angle) triples, at 3 x 3 sub-pixel shifts.
  function stampsOf(symbol, radius, stride) {
    return Array.from({ length: 9 }, (_, shift) => {
      scratch.reset();
      scratch.setTransform(
        radius,
        0,
        0,
        radius,
        24 + ((shift % 3) + 0.5) / 3,
        24 + (Math.floor(shift / 3) + 0.5) / 3,
      );
      scratch.fill(new Path2D(SYMBOLS[symbol]));
      const covered = scratch.getImageData(0, 0, 48, 48).data,
        triples = [];
      for (let i = 0; i < 48 * 48; i++) {
        const x = (i % 48) - 24,
          y = Math.floor(i / 48) - 24,
          opacity = covered[4 * i + 3];
        if (opacity > 12)
          triples.push(y * stride + x, opacity, (Math.atan2(-x, y) / TAU + 0.5) * 255);
      }
      return Int32Array.from(triples);
    });
  }

  function paint({ canvas, ratio, paper }, screen, size, paints, faded) {
    const radius = Math.min(Math.round(size * ratio * 4) / 4, 17),
      margin = 48;
    const width = canvas.width + 2 * margin,
      height = canvas.height + 2 * margin,
      count = paints.length;
    if (image?.width !== width || image?.height !== height) image = new ImageData(width, height);
    if (stampsFor !== `${radius} ${width}`) [stamps, stampsFor] = [{}, `${radius} ${width}`];
    scratch.reset();
    Object.assign(scratch, { fillStyle: paper }).fillRect(0, 0, 1, 1);
    const pixels = new Int32Array(image.data.buffer).fill(
      pixel(scratch.getImageData(0, 0, 1, 1).data) | 0xff000000,
    );
    // Rows often come sorted by class; a scattered order keeps the last class from hiding the rest.
    const hop = count % 7919 ? 7919 : 1;
    for (const dim of faded.includes(1) ? [1, 0] : [0]) {
      const strength = dim ? 60 : count > 20_000 ? 180 : 230;
      for (let n = 0, i = 0; n < count; n++, i = (i + hop) % count) {
        const x = screen[2 * i] * ratio + margin,
          y = screen[2 * i + 1] * ratio + margin;
        if (faded[i] !== dim || !(x > 24 && y > 24 && x < width - 24 && y < height - 24)) continue;
        const { symbol, inks } = paints[i],
          centre = (y | 0) * width + (x | 0);
        const stamp = (stamps[symbol] ??= stampsOf(symbol, radius, width))[
          (((y * 3) | 0) % 3) * 3 + (((x * 3) | 0) % 3)
        ];
        for (let k = 0; k < stamp.length; k += 3) {
          const ink = dim ? 0xb1a8a3 : inks[(stamp[k + 2] * inks.length) >> 8];
          const under = pixels[centre + stamp[k]],
            over = (stamp[k + 1] * strength) >> 8,
            rest = 256 - over;
          const redAndBlue =
            (Math.imul(ink & 0xff00ff, over) + Math.imul(under & 0xff00ff, rest)) >>> 8;
          const green = ((ink & 0xff00) * over + (under & 0xff00) * rest) >>> 8;
          pixels[centre + stamp[k]] = 0xff000000 | (redAndBlue & 0xff00ff) | (green & 0xff00);
        }
      }
    }
  }

  return { paint, show: ({ context }) => context.putImageData(image, -48, -48) };
}

// Colour swatches, in the muted shades of things that are alive.
import { h } from "./dom.js";

const COLOURS = new Map(Object.entries({
  black: "#17181a",
  blue: "#3572c6",
  brown: "#7a5230",
  buff: "#dcc08e",
  gray: "#8f9499",
  green: "#3f9a4d",
  grey: "#8f9499",
  iridescent: "linear-gradient(135deg, #18a584, #2f5fd0, #9544b8)",
  olive: "#7c7d35",
  orange: "#ef8a24",
  pink: "#f2a3b8",
  purple: "#7e4ba8",
  red: "#cf3430",
  rufous: "#a9481f",
  white: "#ffffff",
  yellow: "#f5d130",
}));

export function swatch(option) {
  const colour = COLOURS.get(option.id.toLowerCase());
  return colour ? h("i.swatch", { "--colour": colour }) : null;
}

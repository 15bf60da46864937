/** The study's language. English is the key, and the page brings the translations. */

import { embedded } from "./dom.js";

/** @typedef {Record<string, string | number>} Values */

/** @type {{language: string, phrases: Record<string, string | Record<string, string>>}} */
const catalogue = embedded("catalogue") ?? { language: "en", phrases: {} };
const phrases = new Map(Object.entries(catalogue.phrases));
// A browser's own translation rewrites the page's `lang`, so that cannot be the source.
const { language } = catalogue;
const plurals = new Intl.PluralRules(language);

/**
 * A whole sentence or label, with its `{places}` filled in.
 * @param {string} english
 * @param {Values} values
 */
export function t(english, values = {}) {
  return fill(form(english, "other") ?? english, values);
}

/**
 * A sentence that depends on a number, which fills `{count}`.
 * @param {string} one
 * @param {string} other
 * @param {number} count
 * @param {Values} values
 */
export function plural(one, other, count, values = {}) {
  return fill(form(one, plurals.select(count)) ?? (count === 1 ? one : other), {
    count,
    ...values,
  });
}

/**
 * @param {number} value
 * @param {Intl.NumberFormatOptions} [options]
 */
export function number(value, options) {
  return value.toLocaleString(language, options);
}

/**
 * "a, b and c", or with "disjunction", "a, b or c".
 * @param {string[]} items
 * @param {Intl.ListFormatType} type
 */
export function list(items, type = "conjunction") {
  return new Intl.ListFormat(language, { type }).format(items);
}

/**
 * @param {string} english
 * @param {string} category
 */
function form(english, category) {
  const phrase = phrases.get(english);
  return typeof phrase === "object" ? (phrase[category] ?? phrase.other) : phrase;
}

/**
 * @param {string} text
 * @param {Values} values
 */
function fill(text, values) {
  return text.replace(/\{(\w+)\}/g, (place, name) => {
    const value = values[name] ?? place;
    return typeof value === "number" ? number(value) : value;
  });
}

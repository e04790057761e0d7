/**
 * What may stand before a driver's message, such as "thermal thermal_zone0: acpitz: ". Taken from colon to
 * colon, it costs journalctl less over the many lines that do not match.
 */
export const DRIVER = /(?:(?:[\w .-]{1,80}:){1,6} )?/;

// What the table needs to know about the server's bots.

import { botName } from "../text/describe.js";

/** @param {Azul.BotInfo} bot */
export function hasLevels(bot) {
  return bot.options.some((option) => option.name === "level");
}

/** Whether hints and analysis are to be had. @param {Azul.ListBotsResponse} offer */
export function canAnalyze({ bots, maxAnalysisSeconds }) {
  return maxAnalysisSeconds > 0 && bots.some((bot) => bot.analyzes);
}

/** A bot's specification, and its name at the table. @param {Azul.BotInfo} bot @param {number} level */
export function hostedBot(bot, level) {
  const specification = hasLevels(bot) ? `${bot.name}:level=${level}` : bot.name;
  return { bot: specification, name: botName(specification) };
}

// The generated messages and services.

export * from "./gen/azul/v1/bot_service_pb.js";
export * from "./gen/azul/v1/effect_pb.js";
export * from "./gen/azul/v1/errors_pb.js";
export * from "./gen/azul/v1/event_pb.js";
export * from "./gen/azul/v1/feed_pb.js";
export * from "./gen/azul/v1/game_pb.js";
export * from "./gen/azul/v1/league_pb.js";
export * from "./gen/azul/v1/league_results_pb.js";
export * from "./gen/azul/v1/league_staff_pb.js";
export * from "./gen/azul/v1/manage_pb.js";
export * from "./gen/azul/v1/match_pb.js";
export * from "./gen/azul/v1/match_service_pb.js";
export * from "./gen/azul/v1/play_pb.js";
export * from "./gen/azul/v1/puzzle_pb.js";
export * from "./gen/azul/v1/roster_pb.js";
export * from "./gen/azul/v1/rules_pb.js";
export * from "./gen/azul/v1/rules_service_pb.js";
export * from "./gen/azul/v1/server_service_pb.js";
export * from "./gen/azul/v1/sign_in_pb.js";
export * from "./gen/azul/v1/testing_service_pb.js";
export * from "./gen/azul/v1/tournament_pb.js";

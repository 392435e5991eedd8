package azul.client;

import azul.v1.Event;

/**
 * What became of a seat.
 *
 * @param event the event that says so
 * @param token the seat's new token; empty if the seat was opened, or went to a bot
 * @param invitation the new invitation of an opened seat, if joining it takes one
 */
public record Reassignment(Event event, String token, String invitation) {}

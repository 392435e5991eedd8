import static java.lang.Integer.parseInt;

import azul.client.AzulException;
import azul.client.Client;
import azul.client.Notation;
import azul.client.Options;
import azul.v1.AddTimeRequest;
import azul.v1.Answer;
import azul.v1.CreateMatchRequest;
import azul.v1.DropStreamsRequest;
import azul.v1.EndMatchRequest;
import azul.v1.ErasePlayerRequest;
import azul.v1.FeedEntry;
import azul.v1.JoinMatchRequest;
import azul.v1.ListMatchesRequest;
import azul.v1.Match;
import azul.v1.Move;
import azul.v1.OfferAction;
import azul.v1.OfferKind;
import azul.v1.ReassignSeatRequest;
import azul.v1.RenderRequest;
import azul.v1.ReplayRequest;
import azul.v1.Start;
import azul.v1.TakeBackRequest;
import azul.v1.Turn;
import azul.v1.WatchFeedRequest;
import azul.v1.WatchMatchRequest;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.MethodDescriptor;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.stream.Collectors;

/** Makes the calls that stdin names with the Java client. */
public final class Driver {
  static final Scanner INPUT = new Scanner(System.in);
  static final List<String> INTERCEPTED = new ArrayList<>();
  static final Duration MINUTE = Duration.ofMinutes(1);
  static Client client;

  public static void main(String[] unused) throws IOException {
    while (INPUT.hasNextLine()) {
      try {
        System.out.println("ok" + run(INPUT.nextLine().split("\t", -1)));
      } catch (AzulException | StatusRuntimeException thrown) {
        var e = AzulException.from(thrown);
        String message = e.getMessage().replace('\n', ' ');
        System.out.println("error" + tabbed(e.code().value(), e.reason().getNumber(), message));
      }
    }
  }

  static String run(String[] words) throws IOException {
    switch (words[0]) {
      case "connect" -> {
        var options = new Options().retryFor(Duration.ofSeconds(parseInt(words[4])));
        if (!words[1].isEmpty()) {
          options.address(words[1]).apiKey(words[2]);
        }
        if (words[3].equals("system")) {
          options.tls();
        } else if (!words[3].isEmpty()) {
          options.tls(Path.of(words[3]));
        }
        if (client != null) {
          client.close();
        }
        INTERCEPTED.clear();
        client = new Client(options.intercept(Driver::note));
      }
      case "notation" -> {
        return moves(List.of(Notation.parseMove(words[1])));
      }
      case "create" -> {
        var settings = CreateMatchRequest.newBuilder().setSeed(parseInt(words[1]));
        var created = client.createMatch(settings.setCreatorToken(words[2]).build());
        return tabbed(created.getMatch().getId(), created.getCreatorToken());
      }
      case "join" -> {
        var request = JoinMatchRequest.newBuilder().setMatchId(words[1]).setName(words[2]);
        if (!words[3].isEmpty()) {
          request.setSeat(parseInt(words[3]));
        }
        var seat = client.join(request.setInvitation(words[4]).build());
        return tabbed(seat.index(), seat.token());
      }
      case "get" -> {
        var match = client.withToken(words[2]).getMatch(words[1]);
        return tabbed(match.getTurn()) + moves(match.getLegalMovesList());
      }
      case "record" -> {
        return tabbed(client.withToken(words[2]).getRecord(words[1]).replace('\n', '\t'));
      }
      case "submit" -> {
        var seat = client.seat(words[1], words[2], 0);
        return tabbed(seat.submit(words[3], parseInt(words[4])).getNumber());
      }
      case "resign" -> client.seat(words[1], words[2], 0).resign();
      case "watch" -> {
        try (var watch = client.withToken(words[2]).watch(words[1], parseInt(words[3]))) {
          for (var frame : watch) {
            int number = frame.getEvent().getNumber();
            System.out.println("event" + tabbed(number, frame.getState().getPosition()));
            if (number == parseInt(words[4])) {
              break;
            }
          }
        }
      }
      case "play" -> {
        var seat = client.seat(words[1], words[2], parseInt(words[3]));
        return tabbed(seat.play(Driver::bot).getScoresList().toArray());
      }
      case "tournament" -> client.playTournament(words[1], Driver::bot);
      case "noting-tournament" -> {
        var noted = Answer.newBuilder().setValue(1.5).setNote(words[2]);
        client.playTournamentWithNotes(
            words[1], (turn, start) -> noted.setMove(bot(turn, start)).build());
      }
      case "stub" -> {
        var request = DropStreamsRequest.newBuilder().setMatchId(words[1]).build();
        return tabbed(client.testing().dropStreams(request).getDropped());
      }
      case "replay" -> {
        var request = ReplayRequest.newBuilder().setMatchId(words[1]).build();
        return tabbed(client.matches().replay(request).getFramesCount());
      }
      case "intercepted" -> {
        return tabbed(INTERCEPTED.toArray());
      }
      case "evaluate" -> {
        var reply =
            words[2].isEmpty() ? client.evaluate(words[1]) : client.evaluate(words[1], words[2]);
        return tabbed(reply.getNextState().getPosition()) + moves(reply.getLegalMovesList());
      }
      default -> {
        return manage(words);
      }
    }
    return "";
  }

  /** Makes the calls of an app's backend. */
  static String manage(String[] words) {
    switch (words[0]) {
      case "list" -> {
        var filters = ListMatchesRequest.newBuilder().putLabels("club", words[2]);
        filters.setPlayerId(words[3]).setToMove(true);
        var page = client.withToken(words[1]).listMatches(filters.build());
        return tabbed(page.getMatchesList().stream().map(Match::getId).toArray());
      }
      case "take-back" -> {
        var request =
            TakeBackRequest.newBuilder().setMatchId(words[1]).setMoves(parseInt(words[3]));
        return tabbed(client.withToken(words[2]).takeBack(request.build()).getNumber());
      }
      case "reassign" -> {
        var request =
            ReassignSeatRequest.newBuilder().setMatchId(words[1]).setSeat(parseInt(words[3]));
        if (words[4].equals("open")) {
          request.setOpen(true);
        } else if (!words[4].isEmpty()) {
          request.setBot(words[4]);
        }
        var done = client.withToken(words[2]).reassignSeat(request.build());
        return tabbed(done.event().getNumber(), done.token(), done.invitation());
      }
      case "pause" -> client.withToken(words[2]).pauseMatch(words[1]);
      case "resume" -> client.withToken(words[2]).resumeMatch(words[1]);
      case "abort" -> client.withToken(words[2]).abortMatch(words[1]);
      case "delete" -> client.withToken(words[2]).deleteMatch(words[1]);
      case "leave" -> client.seat(words[1], words[2], 0).leave();
      case "erase" -> {
        var request = ErasePlayerRequest.newBuilder().setMatchId(words[1]).setPlayerId(words[3]);
        return tabbed(client.withToken(words[2]).erasePlayer(request.build()));
      }
      case "rematch" -> {
        var seat = client.seat(words[1], words[2], 0).rematch();
        return tabbed(seat.matchId(), seat.index());
      }
      case "await-rematch" -> {
        for (var frame : client.watchUntilRematch(words[1], parseInt(words[2]))) {
          System.out.println("event" + tabbed(frame.getEvent().getNumber()));
        }
      }
      case "feed" -> {
        int left = parseInt(words[2]);
        var feed = client.watchFeed(words[1]);
        for (var entry : feed) {
          System.out.println("entry" + tabbed(entry.getCursor()));
          if (--left == 0) {
            feed.close();
          }
        }
      }
      case "version" -> {
        return tabbed(client.getInfo().getVersion());
      }
      case "render" -> {
        var request = RenderRequest.newBuilder().setPosition(words[1]).setNotation(words[2]);
        return tabbed(client.render(request.build()).replace('\n', '\t'));
      }
      case "submit-and-wait" -> {
        var seat = client.seat(words[1], words[2], 0);
        var reply = seat.submitAndWait(Notation.parseMove(words[3]), parseInt(words[4]), MINUTE);
        return tabbed(reply.getMatch().getTurn(), reply.getEventsCount());
      }
      case "await-turn" -> {
        return tabbed(client.seat(words[1], words[2], 0).awaitTurn(MINUTE).getTurn());
      }
      case "offer" -> {
        var kind = OfferKind.forNumber(parseInt(words[3]));
        var action = OfferAction.forNumber(parseInt(words[4]));
        return tabbed(client.seat(words[1], words[2], 0).offer(kind, action).getOffersCount());
      }
      case "hint" -> {
        return moves(List.of(client.seat(words[1], words[2], 0).hint().get(0).getMove()));
      }
      case "add-time" -> {
        var request = AddTimeRequest.newBuilder().setMatchId(words[1]).setSeat(1);
        request.setSeconds(parseInt(words[3]));
        return tabbed(client.withToken(words[2]).addTime(request.build()).getNumber());
      }
      case "end" -> {
        var request = EndMatchRequest.newBuilder().setMatchId(words[1]).addWinners(1);
        var result = client.withToken(words[2]).endMatch(request.setReason(words[3]).build());
        return tabbed(result.getWinnersList().toArray());
      }
      case "watch-token" -> {
        return tabbed(client.withToken(words[2]).createWatchToken(words[1], parseInt(words[3])));
      }
      case "revoke" -> {
        return tabbed(client.revokePlayer(words[1]));
      }
      case "first-text" -> {
        var request = WatchMatchRequest.newBuilder().setMatchId(words[1]).setWithText(true);
        try (var watch = client.watch(request.build())) {
          return tabbed(watch.iterator().next().getEvent().getText());
        }
      }
      case "next-ending" -> {
        var request = WatchFeedRequest.newBuilder().setFromNow(true).putLabels("club", words[1]);
        try (var feed = client.watchFeed(request.addKinds("ended").build())) {
          return tabbed(feed.iterator().next().getMatchId());
        }
      }
      case "poll" -> {
        var entries = client.pollFeed(words[1], Duration.ofSeconds(parseInt(words[2])));
        return tabbed(entries.stream().map(FeedEntry::getCursor).toArray());
      }
      default -> throw new IllegalArgumentException(words[0]);
    }
    return "";
  }

  static <Q, R> ClientCall<Q, R> note(
      MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
    INTERCEPTED.add(method.getBareMethodName());
    return next.newCall(method, options);
  }

  static Move bot(Turn turn, Start start) {
    String facts = tabbed(turn.getNumber(), start.getRngSeed());
    System.out.println("turn" + facts + moves(turn.getLegalMovesList()));
    return Notation.parseMove(INPUT.nextLine());
  }

  static String moves(List<Move> moves) {
    return tabbed(moves.stream().map(Notation::formatMove).toArray());
  }

  static String tabbed(Object... words) {
    return List.of(words).stream().map(word -> "\t" + word).collect(Collectors.joining());
  }
}

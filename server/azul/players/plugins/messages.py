"""What an analyzing bot found, as messages of the contract."""

from azul.players.plugins.bot import Candidate
from azul.players.plugins.review import Reviewed
from azul.v1 import bot_service_pb2 as pb
from azul.wire.moves import move_to_proto


def candidate_to_proto(candidate: Candidate) -> pb.Candidate:
    return pb.Candidate(
        move=move_to_proto(candidate.move),
        notation=str(candidate.move),
        value=candidate.value,
        line=map(move_to_proto, candidate.line or [candidate.move]),
        exact=candidate.exact,
        win_chance=candidate.win_chance,
    )


def review_to_proto(reviewed: Reviewed) -> pb.Review:
    return pb.Review(
        candidates=map(candidate_to_proto, reviewed.candidates),
        played=reviewed.candidates.index(reviewed.played) if reviewed.played else None,
        loss=reviewed.loss,
        verdict=pb.Verdict.Value(f"VERDICT_{reviewed.verdict or 'unspecified'}".upper()),
    )

from upcard.v1 import hurricane_pb2 as _hurricane_pb2
from upcard.v1 import sixty_six_pb2 as _sixty_six_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Verdict(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VERDICT_UNSPECIFIED: _ClassVar[Verdict]
    VERDICT_WIN: _ClassVar[Verdict]
    VERDICT_DRAW: _ClassVar[Verdict]
    VERDICT_LOSS: _ClassVar[Verdict]
    VERDICT_DROPPED: _ClassVar[Verdict]

class Fault(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FAULT_UNSPECIFIED: _ClassVar[Fault]
    FAULT_ILLEGAL: _ClassVar[Fault]
    FAULT_TIMEOUT: _ClassVar[Fault]
    FAULT_CRASH: _ClassVar[Fault]
    FAULT_PROTOCOL: _ClassVar[Fault]
    FAULT_NO_START: _ClassVar[Fault]
    FAULT_MEMORY: _ClassVar[Fault]

class DismissalReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DISMISSAL_REASON_UNSPECIFIED: _ClassVar[DismissalReason]
    DISMISSAL_REASON_FINISHED: _ClassVar[DismissalReason]
    DISMISSAL_REASON_FAULT: _ClassVar[DismissalReason]
    DISMISSAL_REASON_STOPPED: _ClassVar[DismissalReason]
VERDICT_UNSPECIFIED: Verdict
VERDICT_WIN: Verdict
VERDICT_DRAW: Verdict
VERDICT_LOSS: Verdict
VERDICT_DROPPED: Verdict
FAULT_UNSPECIFIED: Fault
FAULT_ILLEGAL: Fault
FAULT_TIMEOUT: Fault
FAULT_CRASH: Fault
FAULT_PROTOCOL: Fault
FAULT_NO_START: Fault
FAULT_MEMORY: Fault
DISMISSAL_REASON_UNSPECIFIED: DismissalReason
DISMISSAL_REASON_FINISHED: DismissalReason
DISMISSAL_REASON_FAULT: DismissalReason
DISMISSAL_REASON_STOPPED: DismissalReason

class PlayRequest(_message.Message):
    __slots__ = ("hello", "answers")
    HELLO_FIELD_NUMBER: _ClassVar[int]
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    hello: Hello
    answers: _containers.RepeatedCompositeFieldContainer[Answer]
    def __init__(self, hello: _Optional[_Union[Hello, _Mapping]] = ..., answers: _Optional[_Iterable[_Union[Answer, _Mapping]]] = ...) -> None: ...

class PlayResponse(_message.Message):
    __slots__ = ("welcome", "deal_results", "match_results", "turns", "dismissal")
    WELCOME_FIELD_NUMBER: _ClassVar[int]
    DEAL_RESULTS_FIELD_NUMBER: _ClassVar[int]
    MATCH_RESULTS_FIELD_NUMBER: _ClassVar[int]
    TURNS_FIELD_NUMBER: _ClassVar[int]
    DISMISSAL_FIELD_NUMBER: _ClassVar[int]
    welcome: Welcome
    deal_results: _containers.RepeatedCompositeFieldContainer[DealResult]
    match_results: _containers.RepeatedCompositeFieldContainer[MatchResult]
    turns: _containers.RepeatedCompositeFieldContainer[Turn]
    dismissal: Dismissal
    def __init__(self, welcome: _Optional[_Union[Welcome, _Mapping]] = ..., deal_results: _Optional[_Iterable[_Union[DealResult, _Mapping]]] = ..., match_results: _Optional[_Iterable[_Union[MatchResult, _Mapping]]] = ..., turns: _Optional[_Iterable[_Union[Turn, _Mapping]]] = ..., dismissal: _Optional[_Union[Dismissal, _Mapping]] = ...) -> None: ...

class Hello(_message.Message):
    __slots__ = ("token", "protocol_version", "max_tables", "shared_clock")
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    PROTOCOL_VERSION_FIELD_NUMBER: _ClassVar[int]
    MAX_TABLES_FIELD_NUMBER: _ClassVar[int]
    SHARED_CLOCK_FIELD_NUMBER: _ClassVar[int]
    token: str
    protocol_version: int
    max_tables: int
    shared_clock: bool
    def __init__(self, token: _Optional[str] = ..., protocol_version: _Optional[int] = ..., max_tables: _Optional[int] = ..., shared_clock: bool = ...) -> None: ...

class Welcome(_message.Message):
    __slots__ = ("protocol_version", "game", "tables", "shared_clock")
    PROTOCOL_VERSION_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    SHARED_CLOCK_FIELD_NUMBER: _ClassVar[int]
    protocol_version: int
    game: str
    tables: int
    shared_clock: bool
    def __init__(self, protocol_version: _Optional[int] = ..., game: _Optional[str] = ..., tables: _Optional[int] = ..., shared_clock: bool = ...) -> None: ...

class Turn(_message.Message):
    __slots__ = ("id", "match_id", "game", "seat", "deal", "dealer", "score", "opponent_score", "decider", "move_time_ms", "reserve_ms", "seed", "history", "legal_moves", "sixty_six", "hurricane", "generic", "signed_score", "signed_opponent_score")
    ID_FIELD_NUMBER: _ClassVar[int]
    MATCH_ID_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    DEAL_FIELD_NUMBER: _ClassVar[int]
    DEALER_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    OPPONENT_SCORE_FIELD_NUMBER: _ClassVar[int]
    DECIDER_FIELD_NUMBER: _ClassVar[int]
    MOVE_TIME_MS_FIELD_NUMBER: _ClassVar[int]
    RESERVE_MS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    LEGAL_MOVES_FIELD_NUMBER: _ClassVar[int]
    SIXTY_SIX_FIELD_NUMBER: _ClassVar[int]
    HURRICANE_FIELD_NUMBER: _ClassVar[int]
    GENERIC_FIELD_NUMBER: _ClassVar[int]
    SIGNED_SCORE_FIELD_NUMBER: _ClassVar[int]
    SIGNED_OPPONENT_SCORE_FIELD_NUMBER: _ClassVar[int]
    id: int
    match_id: int
    game: str
    seat: int
    deal: int
    dealer: int
    score: int
    opponent_score: int
    decider: bool
    move_time_ms: int
    reserve_ms: int
    seed: int
    history: _containers.RepeatedCompositeFieldContainer[PlayedMove]
    legal_moves: _containers.RepeatedCompositeFieldContainer[Move]
    sixty_six: _sixty_six_pb2.SixtySixView
    hurricane: _hurricane_pb2.HurricaneView
    generic: GenericView
    signed_score: int
    signed_opponent_score: int
    def __init__(self, id: _Optional[int] = ..., match_id: _Optional[int] = ..., game: _Optional[str] = ..., seat: _Optional[int] = ..., deal: _Optional[int] = ..., dealer: _Optional[int] = ..., score: _Optional[int] = ..., opponent_score: _Optional[int] = ..., decider: bool = ..., move_time_ms: _Optional[int] = ..., reserve_ms: _Optional[int] = ..., seed: _Optional[int] = ..., history: _Optional[_Iterable[_Union[PlayedMove, _Mapping]]] = ..., legal_moves: _Optional[_Iterable[_Union[Move, _Mapping]]] = ..., sixty_six: _Optional[_Union[_sixty_six_pb2.SixtySixView, _Mapping]] = ..., hurricane: _Optional[_Union[_hurricane_pb2.HurricaneView, _Mapping]] = ..., generic: _Optional[_Union[GenericView, _Mapping]] = ..., signed_score: _Optional[int] = ..., signed_opponent_score: _Optional[int] = ...) -> None: ...

class GenericView(_message.Message):
    __slots__ = ("json",)
    JSON_FIELD_NUMBER: _ClassVar[int]
    json: str
    def __init__(self, json: _Optional[str] = ...) -> None: ...

class Move(_message.Message):
    __slots__ = ("sixty_six", "hurricane", "notation")
    SIXTY_SIX_FIELD_NUMBER: _ClassVar[int]
    HURRICANE_FIELD_NUMBER: _ClassVar[int]
    NOTATION_FIELD_NUMBER: _ClassVar[int]
    sixty_six: _sixty_six_pb2.SixtySixMove
    hurricane: _hurricane_pb2.HurricaneMove
    notation: str
    def __init__(self, sixty_six: _Optional[_Union[_sixty_six_pb2.SixtySixMove, _Mapping]] = ..., hurricane: _Optional[_Union[_hurricane_pb2.HurricaneMove, _Mapping]] = ..., notation: _Optional[str] = ...) -> None: ...

class PlayedMove(_message.Message):
    __slots__ = ("seat", "move")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    MOVE_FIELD_NUMBER: _ClassVar[int]
    seat: int
    move: Move
    def __init__(self, seat: _Optional[int] = ..., move: _Optional[_Union[Move, _Mapping]] = ...) -> None: ...

class Answer(_message.Message):
    __slots__ = ("turn_id", "move", "error", "note")
    TURN_ID_FIELD_NUMBER: _ClassVar[int]
    MOVE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    turn_id: int
    move: Move
    error: str
    note: str
    def __init__(self, turn_id: _Optional[int] = ..., move: _Optional[_Union[Move, _Mapping]] = ..., error: _Optional[str] = ..., note: _Optional[str] = ...) -> None: ...

class DealResult(_message.Message):
    __slots__ = ("match_id", "deal", "seat", "points", "opponent_points", "signed_points", "signed_opponent_points", "generic", "history")
    MATCH_ID_FIELD_NUMBER: _ClassVar[int]
    DEAL_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    OPPONENT_POINTS_FIELD_NUMBER: _ClassVar[int]
    SIGNED_POINTS_FIELD_NUMBER: _ClassVar[int]
    SIGNED_OPPONENT_POINTS_FIELD_NUMBER: _ClassVar[int]
    GENERIC_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    match_id: int
    deal: int
    seat: int
    points: int
    opponent_points: int
    signed_points: int
    signed_opponent_points: int
    generic: GenericView
    history: _containers.RepeatedCompositeFieldContainer[PlayedMove]
    def __init__(self, match_id: _Optional[int] = ..., deal: _Optional[int] = ..., seat: _Optional[int] = ..., points: _Optional[int] = ..., opponent_points: _Optional[int] = ..., signed_points: _Optional[int] = ..., signed_opponent_points: _Optional[int] = ..., generic: _Optional[_Union[GenericView, _Mapping]] = ..., history: _Optional[_Iterable[_Union[PlayedMove, _Mapping]]] = ...) -> None: ...

class MatchResult(_message.Message):
    __slots__ = ("match_id", "verdict", "score", "opponent_score", "forfeit", "detail", "signed_score", "signed_opponent_score")
    MATCH_ID_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    OPPONENT_SCORE_FIELD_NUMBER: _ClassVar[int]
    FORFEIT_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    SIGNED_SCORE_FIELD_NUMBER: _ClassVar[int]
    SIGNED_OPPONENT_SCORE_FIELD_NUMBER: _ClassVar[int]
    match_id: int
    verdict: Verdict
    score: int
    opponent_score: int
    forfeit: Fault
    detail: str
    signed_score: int
    signed_opponent_score: int
    def __init__(self, match_id: _Optional[int] = ..., verdict: _Optional[_Union[Verdict, str]] = ..., score: _Optional[int] = ..., opponent_score: _Optional[int] = ..., forfeit: _Optional[_Union[Fault, str]] = ..., detail: _Optional[str] = ..., signed_score: _Optional[int] = ..., signed_opponent_score: _Optional[int] = ...) -> None: ...

class Dismissal(_message.Message):
    __slots__ = ("reason", "detail", "fault")
    REASON_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    reason: DismissalReason
    detail: str
    fault: Fault
    def __init__(self, reason: _Optional[_Union[DismissalReason, str]] = ..., detail: _Optional[str] = ..., fault: _Optional[_Union[Fault, str]] = ...) -> None: ...

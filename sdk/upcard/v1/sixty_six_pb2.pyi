from upcard.v1 import card_pb2 as _card_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class StockRule(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STOCK_RULE_UNSPECIFIED: _ClassVar[StockRule]
    STOCK_RULE_NEVER: _ClassVar[StockRule]
    STOCK_RULE_WHILE_OPEN: _ClassVar[StockRule]
    STOCK_RULE_MID_DEAL: _ClassVar[StockRule]

class MarriageRule(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MARRIAGE_RULE_UNSPECIFIED: _ClassVar[MarriageRule]
    MARRIAGE_RULE_WHILE_OPEN: _ClassVar[MarriageRule]
    MARRIAGE_RULE_ANY_LEAD: _ClassVar[MarriageRule]
    MARRIAGE_RULE_AFTER_FIRST_TRICK: _ClassVar[MarriageRule]

class RunOutRule(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    RUN_OUT_RULE_UNSPECIFIED: _ClassVar[RunOutRule]
    RUN_OUT_RULE_NEEDS_66: _ClassVar[RunOutRule]
    RUN_OUT_RULE_LAST_TRICK: _ClassVar[RunOutRule]
    RUN_OUT_RULE_HIGHER_TOTAL: _ClassVar[RunOutRule]

class ClosedScoring(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CLOSED_SCORING_UNSPECIFIED: _ClassVar[ClosedScoring]
    CLOSED_SCORING_ALWAYS_3: _ClassVar[ClosedScoring]
    CLOSED_SCORING_AT_CLOSING: _ClassVar[ClosedScoring]
    CLOSED_SCORING_AT_END: _ClassVar[ClosedScoring]
STOCK_RULE_UNSPECIFIED: StockRule
STOCK_RULE_NEVER: StockRule
STOCK_RULE_WHILE_OPEN: StockRule
STOCK_RULE_MID_DEAL: StockRule
MARRIAGE_RULE_UNSPECIFIED: MarriageRule
MARRIAGE_RULE_WHILE_OPEN: MarriageRule
MARRIAGE_RULE_ANY_LEAD: MarriageRule
MARRIAGE_RULE_AFTER_FIRST_TRICK: MarriageRule
RUN_OUT_RULE_UNSPECIFIED: RunOutRule
RUN_OUT_RULE_NEEDS_66: RunOutRule
RUN_OUT_RULE_LAST_TRICK: RunOutRule
RUN_OUT_RULE_HIGHER_TOTAL: RunOutRule
CLOSED_SCORING_UNSPECIFIED: ClosedScoring
CLOSED_SCORING_ALWAYS_3: ClosedScoring
CLOSED_SCORING_AT_CLOSING: ClosedScoring
CLOSED_SCORING_AT_END: ClosedScoring

class SixtySixView(_message.Message):
    __slots__ = ("rules", "trump", "turned", "stock_size", "lead", "points", "opponent_points", "pending_points", "opponent_pending_points", "opponent_hand_size", "closing", "hand", "won", "opponent_won", "shown", "opponent_shown", "opponent_lacks")
    RULES_FIELD_NUMBER: _ClassVar[int]
    TRUMP_FIELD_NUMBER: _ClassVar[int]
    TURNED_FIELD_NUMBER: _ClassVar[int]
    STOCK_SIZE_FIELD_NUMBER: _ClassVar[int]
    LEAD_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    OPPONENT_POINTS_FIELD_NUMBER: _ClassVar[int]
    PENDING_POINTS_FIELD_NUMBER: _ClassVar[int]
    OPPONENT_PENDING_POINTS_FIELD_NUMBER: _ClassVar[int]
    OPPONENT_HAND_SIZE_FIELD_NUMBER: _ClassVar[int]
    CLOSING_FIELD_NUMBER: _ClassVar[int]
    HAND_FIELD_NUMBER: _ClassVar[int]
    WON_FIELD_NUMBER: _ClassVar[int]
    OPPONENT_WON_FIELD_NUMBER: _ClassVar[int]
    SHOWN_FIELD_NUMBER: _ClassVar[int]
    OPPONENT_SHOWN_FIELD_NUMBER: _ClassVar[int]
    OPPONENT_LACKS_FIELD_NUMBER: _ClassVar[int]
    rules: SixtySixRules
    trump: _card_pb2.Suit
    turned: _card_pb2.Card
    stock_size: int
    lead: _card_pb2.Card
    points: int
    opponent_points: int
    pending_points: int
    opponent_pending_points: int
    opponent_hand_size: int
    closing: SixtySixClosing
    hand: _containers.RepeatedScalarFieldContainer[_card_pb2.Card]
    won: _containers.RepeatedScalarFieldContainer[_card_pb2.Card]
    opponent_won: _containers.RepeatedScalarFieldContainer[_card_pb2.Card]
    shown: _containers.RepeatedScalarFieldContainer[_card_pb2.Card]
    opponent_shown: _containers.RepeatedScalarFieldContainer[_card_pb2.Card]
    opponent_lacks: _containers.RepeatedScalarFieldContainer[_card_pb2.Card]
    def __init__(self, rules: _Optional[_Union[SixtySixRules, _Mapping]] = ..., trump: _Optional[_Union[_card_pb2.Suit, str]] = ..., turned: _Optional[_Union[_card_pb2.Card, str]] = ..., stock_size: _Optional[int] = ..., lead: _Optional[_Union[_card_pb2.Card, str]] = ..., points: _Optional[int] = ..., opponent_points: _Optional[int] = ..., pending_points: _Optional[int] = ..., opponent_pending_points: _Optional[int] = ..., opponent_hand_size: _Optional[int] = ..., closing: _Optional[_Union[SixtySixClosing, _Mapping]] = ..., hand: _Optional[_Iterable[_Union[_card_pb2.Card, str]]] = ..., won: _Optional[_Iterable[_Union[_card_pb2.Card, str]]] = ..., opponent_won: _Optional[_Iterable[_Union[_card_pb2.Card, str]]] = ..., shown: _Optional[_Iterable[_Union[_card_pb2.Card, str]]] = ..., opponent_shown: _Optional[_Iterable[_Union[_card_pb2.Card, str]]] = ..., opponent_lacks: _Optional[_Iterable[_Union[_card_pb2.Card, str]]] = ...) -> None: ...

class SixtySixClosing(_message.Message):
    __slots__ = ("seat", "defender_points", "defender_tricks")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    DEFENDER_POINTS_FIELD_NUMBER: _ClassVar[int]
    DEFENDER_TRICKS_FIELD_NUMBER: _ClassVar[int]
    seat: int
    defender_points: int
    defender_tricks: int
    def __init__(self, seat: _Optional[int] = ..., defender_points: _Optional[int] = ..., defender_tricks: _Optional[int] = ...) -> None: ...

class SixtySixMove(_message.Message):
    __slots__ = ("card", "marriage", "stop", "close", "exchange")
    CARD_FIELD_NUMBER: _ClassVar[int]
    MARRIAGE_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    CLOSE_FIELD_NUMBER: _ClassVar[int]
    EXCHANGE_FIELD_NUMBER: _ClassVar[int]
    card: _card_pb2.Card
    marriage: bool
    stop: bool
    close: bool
    exchange: bool
    def __init__(self, card: _Optional[_Union[_card_pb2.Card, str]] = ..., marriage: bool = ..., stop: bool = ..., close: bool = ..., exchange: bool = ...) -> None: ...

class SixtySixRules(_message.Message):
    __slots__ = ("deck_size", "hand_size", "target", "exchange", "close", "marriage", "must_beat", "run_out", "shutout_by_tricks", "closed_scoring")
    DECK_SIZE_FIELD_NUMBER: _ClassVar[int]
    HAND_SIZE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    EXCHANGE_FIELD_NUMBER: _ClassVar[int]
    CLOSE_FIELD_NUMBER: _ClassVar[int]
    MARRIAGE_FIELD_NUMBER: _ClassVar[int]
    MUST_BEAT_FIELD_NUMBER: _ClassVar[int]
    RUN_OUT_FIELD_NUMBER: _ClassVar[int]
    SHUTOUT_BY_TRICKS_FIELD_NUMBER: _ClassVar[int]
    CLOSED_SCORING_FIELD_NUMBER: _ClassVar[int]
    deck_size: int
    hand_size: int
    target: int
    exchange: StockRule
    close: StockRule
    marriage: MarriageRule
    must_beat: bool
    run_out: RunOutRule
    shutout_by_tricks: bool
    closed_scoring: ClosedScoring
    def __init__(self, deck_size: _Optional[int] = ..., hand_size: _Optional[int] = ..., target: _Optional[int] = ..., exchange: _Optional[_Union[StockRule, str]] = ..., close: _Optional[_Union[StockRule, str]] = ..., marriage: _Optional[_Union[MarriageRule, str]] = ..., must_beat: bool = ..., run_out: _Optional[_Union[RunOutRule, str]] = ..., shutout_by_tricks: bool = ..., closed_scoring: _Optional[_Union[ClosedScoring, str]] = ...) -> None: ...

from upcard.v1 import card_pb2 as _card_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class HurricaneView(_message.Message):
    __slots__ = ("rules", "stock_size", "opponent_hand_size", "hurricanes", "opponent_hurricanes", "last_capturer", "hand", "table", "won", "opponent_won")
    RULES_FIELD_NUMBER: _ClassVar[int]
    STOCK_SIZE_FIELD_NUMBER: _ClassVar[int]
    OPPONENT_HAND_SIZE_FIELD_NUMBER: _ClassVar[int]
    HURRICANES_FIELD_NUMBER: _ClassVar[int]
    OPPONENT_HURRICANES_FIELD_NUMBER: _ClassVar[int]
    LAST_CAPTURER_FIELD_NUMBER: _ClassVar[int]
    HAND_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    WON_FIELD_NUMBER: _ClassVar[int]
    OPPONENT_WON_FIELD_NUMBER: _ClassVar[int]
    rules: HurricaneRules
    stock_size: int
    opponent_hand_size: int
    hurricanes: int
    opponent_hurricanes: int
    last_capturer: int
    hand: _containers.RepeatedScalarFieldContainer[_card_pb2.Card]
    table: _containers.RepeatedScalarFieldContainer[_card_pb2.Card]
    won: _containers.RepeatedScalarFieldContainer[_card_pb2.Card]
    opponent_won: _containers.RepeatedScalarFieldContainer[_card_pb2.Card]
    def __init__(self, rules: _Optional[_Union[HurricaneRules, _Mapping]] = ..., stock_size: _Optional[int] = ..., opponent_hand_size: _Optional[int] = ..., hurricanes: _Optional[int] = ..., opponent_hurricanes: _Optional[int] = ..., last_capturer: _Optional[int] = ..., hand: _Optional[_Iterable[_Union[_card_pb2.Card, str]]] = ..., table: _Optional[_Iterable[_Union[_card_pb2.Card, str]]] = ..., won: _Optional[_Iterable[_Union[_card_pb2.Card, str]]] = ..., opponent_won: _Optional[_Iterable[_Union[_card_pb2.Card, str]]] = ...) -> None: ...

class HurricaneMove(_message.Message):
    __slots__ = ("card", "takes")
    CARD_FIELD_NUMBER: _ClassVar[int]
    TAKES_FIELD_NUMBER: _ClassVar[int]
    card: _card_pb2.Card
    takes: _containers.RepeatedScalarFieldContainer[_card_pb2.Card]
    def __init__(self, card: _Optional[_Union[_card_pb2.Card, str]] = ..., takes: _Optional[_Iterable[_Union[_card_pb2.Card, str]]] = ...) -> None: ...

class HurricaneRules(_message.Message):
    __slots__ = ("hand_size", "target", "scoring_suit", "must_capture", "equal_courts", "priority_needs_all_suits", "last_play_scores", "deciders")
    HAND_SIZE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    SCORING_SUIT_FIELD_NUMBER: _ClassVar[int]
    MUST_CAPTURE_FIELD_NUMBER: _ClassVar[int]
    EQUAL_COURTS_FIELD_NUMBER: _ClassVar[int]
    PRIORITY_NEEDS_ALL_SUITS_FIELD_NUMBER: _ClassVar[int]
    LAST_PLAY_SCORES_FIELD_NUMBER: _ClassVar[int]
    DECIDERS_FIELD_NUMBER: _ClassVar[int]
    hand_size: int
    target: int
    scoring_suit: _card_pb2.Suit
    must_capture: bool
    equal_courts: bool
    priority_needs_all_suits: bool
    last_play_scores: bool
    deciders: bool
    def __init__(self, hand_size: _Optional[int] = ..., target: _Optional[int] = ..., scoring_suit: _Optional[_Union[_card_pb2.Suit, str]] = ..., must_capture: bool = ..., equal_courts: bool = ..., priority_needs_all_suits: bool = ..., last_play_scores: bool = ..., deciders: bool = ...) -> None: ...

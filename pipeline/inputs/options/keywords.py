"""Which options each public function takes."""

from . import declarations as d


class _Common(d.SetupOptions, d.SettingOptions, d.CropOption, d.ReadingOptions): ...


class _Limits(d.LabelOptions, d.TimeoutOption, d.MaxStatesOption): ...


class SessionOptions(_Common, d.BaselineOption, d.BoardOption, d.UnblindOption):
    """Of whatever encodes one session."""


class TritsOptions(SessionOptions, d.TableOption): ...


class InspectOptions(SessionOptions): ...


class PairOptions(SessionOptions, d.EachSideOptions, d.EquivalenceOption, _Limits, d.EngineOption): ...


class CompareOptions(PairOptions, d.ClosenessOption, d.WitnessOption, d.ReportOption): ...


class CheckOptions(PairOptions, d.MarginOption, d.RevisionOptions): ...


class GoldenOptions(SessionOptions, d.MarginOption): ...


class SwitchOptions(GoldenOptions, d.TimeoutOption, d.MaxStatesOption, d.EngineOption): ...


class PreservesOptions(SwitchOptions, d.WitnessOption, d.ReportOption): ...


class RefinesOptions(SessionOptions, d.PreorderOption, _Limits, d.EngineOption, d.WitnessOption, d.ReportOption): ...


class ReduceOptions(SessionOptions, d.EquivalenceOption, _Limits, d.EngineOption, d.ColoursOption): ...


class GameOptions(SessionOptions, d.EachSideOptions, d.LabelOptions, d.TimeoutOption, d.PlayingOptions): ...


class ExportOptions(SessionOptions, d.BidsOptions, d.OverwriteOption): ...


class GroupOptions(
    _Common,
    d.StudyBaselineOption,
    d.ClosenessOption,
    d.BoardOption,
    d.EquivalenceOption,
    _Limits,
    d.StudyOptions,
    d.RulesOption,
    d.ReportOption,
    d.TableOption,
    d.UnblindOption,
): ...


class RecordOptions(_Common, d.BaselineOption, d.ConnectionOptions, d.RecordingOptions, d.OverwriteOption): ...


class LiveOptions(RecordOptions, d.FeedbackOptions, d.RulesOption): ...


class StreamOptions(
    _Common, d.BaselineOption, d.NetworkOption, d.RecordingOptions, d.OverwriteOption, d.FeedbackOptions, d.RulesOption
): ...


ALL = (
    CompareOptions,
    RefinesOptions,
    PreservesOptions,
    ReduceOptions,
    GameOptions,
    ExportOptions,
    CheckOptions,
    GroupOptions,
    LiveOptions,
)

"""`history` and `people`."""

from __future__ import annotations

from ..person.history.history import History
from ..person.person import Person


def people() -> list[str]:
    """List who has a calibration or a history on this machine.

    Returns
    -------
    list of str
        The names, each of which `history` takes.

    Examples
    --------
    >>> from neurobisim.pipeline import people
    >>> "nobody yet" in people()
    False
    """
    return [History(person).name for person in Person.everyone()]


def history(person: str, practice: bool = False) -> History:
    """A person's sessions, as the app shows them and `live` adds to them.

    Parameters
    ----------
    person : str
        The name that was given as ``person``. One that is new has no sessions.
    practice : bool
        Those from the simulator or a replay, which are kept apart.

    Returns
    -------
    History
        ``sessions`` lists them, ``answers()`` tells how the latest stands to the others, ``compare`` takes any two,
        and ``add`` and ``add_all`` import recordings. See also ``name_activity``, ``choose_target``, ``move``,
        ``erase`` and ``forget``.

    Examples
    --------
    >>> from neurobisim.pipeline import history
    >>> history("nobody yet").sessions
    []
    """
    return History(Person(person), practice)

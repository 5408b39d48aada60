"""What verdicts mean: on trials of real people beside two peers, and on the simulator. All through the public API.

python benchmarks/validate.py trials FOLDER    (it holds trials.jsonl; docs/accuracy.md gives the form)
python benchmarks/validate.py following|artifacts|checks|sessions|rules FOLDER    (it holds cases.jsonl)
python benchmarks/validate.py diary FOLDER     (it has a folder of one person's sessions for each activity)
python benchmarks/validate.py days [FOLDER]    (on the simulator, or on the raw sittings beside cases.jsonl)
python benchmarks/validate.py intruders|pairs FOLDER (it holds the folders `states` and `courses`, with those files)
python benchmarks/validate.py real FOLDER      (sNN-rest.edf and sNN-task.edf of PhysioNet's eegmat)
python benchmarks/validate.py simulated|drifting
"""

import sys
from pathlib import Path

from accuracy import courses, days, diary, eegmat, intruders, rules, sessions, simulated, trials

if __name__ == "__main__":
    match sys.argv[1:]:
        case ["trials", folder]:
            trials.report(Path(folder))
        case ["following" | "artifacts" | "checks" as what, folder]:
            getattr(courses, f"report_{what}")(Path(folder))
        case ["diary", folder]:
            diary.report(Path(folder))
        case ["sessions", folder]:
            sessions.report_real(Path(folder))
        case ["rules", folder]:
            rules.report(Path(folder))
        case ["intruders", folder]:
            intruders.report(Path(folder))
        case ["pairs", folder]:
            intruders.report_pairs(Path(folder))
        case ["days"]:
            days.report_simulated()
        case ["days", folder]:
            days.report_raw(Path(folder))
        case ["drifting"]:
            sessions.report_simulated()
        case ["real", folder]:
            eegmat.report(Path(folder))
        case ["simulated"]:
            simulated.report()
        case _:
            sys.exit(__doc__)

"""Runs before a frozen game's script. A `ServerProcess` starts the same program, which must then serve and not play."""


def _divert_to_server() -> None:
    import os
    import sys
    from types import FrameType

    def watch(frame: FrameType, event: str, argument: object) -> None:
        is_script = event == "call" and frame.f_back is None and frame.f_code.co_name == "<module>"
        if is_script and not os.path.basename(frame.f_code.co_filename).startswith("pyi_rth_"):
            sys.setprofile(None)
            from tickwire.hosting.process.child import main

            main()

    vars(sys)["_tickwire_hook"] = True
    if sys.argv[1:2] == ["--tickwire-server"]:
        sys.setprofile(watch)  # Not at once: the game's libraries need their own hooks, which may come after this one.


_divert_to_server()
del _divert_to_server

#pragma once

namespace wordkiln::app {

// Makes SIGINT, SIGTERM and SIGUSR1 end the process with status 128 plus their number, and a closed
// pipe end it quietly.
void handle_signals();

// From now on the first of those signals is only noted. A second still ends the process at once,
// though under a launcher only if it is SIGINT.
void defer_first_signal();

// The exit status that the noted signal calls for, or 0 if there was none.
int deferred_exit_status();

}  // namespace wordkiln::app

#pragma once

namespace wordkiln::app {

// Makes SIGINT and SIGTERM end the process with status 130 and 143, and a closed pipe end it
// quietly.
void handle_signals();

// From now on the first SIGINT or SIGTERM is only noted. A second still ends the process at once.
void defer_first_signal();

// The exit status that the noted signal calls for, or 0 if there was none.
int deferred_exit_status();

}  // namespace wordkiln::app

// `parent.exe PLUGIN ADDRESS` does under Wine what the Pulumi engine does to a plugin's process on Windows.
//
// It starts the plugin, and tells on standard error how that ended. Meanwhile it obeys a file that appears in its
// folder: `interrupt` or `kill` the plugin, or `abandon` it.

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

static void check(BOOL succeeded, const char *step) {
    if (!succeeded) {
        fprintf(stderr, "parent.exe cannot %s: error %lu\n", step, GetLastError());
        exit(1);
    }
}

// Windows delivers CTRL_BREAK by starting a thread at CtrlRoutine. GenerateConsoleCtrlEvent fails under Wine 8 with no
// terminal, so we start that thread ourselves. The routine has the same address in every process.
static void interrupt(HANDLE plugin) {
    void *routine = (void *)GetProcAddress(GetModuleHandleA("kernelbase.dll"), "CtrlRoutine");
    check(routine != NULL, "find CtrlRoutine");
    check(CreateRemoteThread(plugin, NULL, 0, routine, (void *)CTRL_BREAK_EVENT, 0, NULL) != NULL, "send CTRL_BREAK");
}

int main(int count, char **arguments) {
    check(count == 3, "do without PLUGIN and ADDRESS");
    char line[4096];
    snprintf(line, sizeof line, "\"%s\" %s", arguments[1], arguments[2]);
    STARTUPINFOA streams = {
        .cb = sizeof streams,
        .dwFlags = STARTF_USESTDHANDLES,
        .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
        .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
        .hStdError = GetStdHandle(STD_ERROR_HANDLE),
    };
    PROCESS_INFORMATION plugin;
    // The engine adds CREATE_NEW_PROCESS_GROUP. On Windows that turns off CTRL_C alone, but in Wine 8 CTRL_BREAK too.
    check(CreateProcessA(NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &streams, &plugin), "start the plugin");

    while (WaitForSingleObject(plugin.hProcess, 20) == WAIT_TIMEOUT) {
        if (DeleteFileA("interrupt")) {
            interrupt(plugin.hProcess);
        }
        if (DeleteFileA("kill")) {
            check(TerminateProcess(plugin.hProcess, 9), "kill the plugin");
        }
        if (DeleteFileA("abandon")) {
            return 0;
        }
    }
    DWORD status;
    check(GetExitCodeProcess(plugin.hProcess, &status), "learn how the plugin ended");
    fprintf(stderr, "the plugin ended with status %lu.\n", status);
    return 0;
}

/* SPDX-License-Identifier: GPL-2.0 */
/* Every subcommand, in the order of the help. Its file defines "const struct cmd cmd_NAME". */
CMD(run)
CMD(record)
CMD(trace)
CMD(holders)
CMD(show)
CMD(check)
CMD(gen)
CMD(event)
CMD(metric)

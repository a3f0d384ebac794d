# SPDX-License-Identifier: GPL-2.0
"""
Mainline's uncore drivers, on registers that are RAM.

Runs on: uncore
"""
import os

from guest import DEVICES
from harness import SPECS, equal, has, main, perfattr

# One PMU of each driver.
PMUS = '''CCI_400_r1 arm_cspmu_0 ccn imx8_ddr0 imx9_ddr0 l3c0 meson_ddr_bw mrvl_ddr_pmu_90200000
smmuv3_pmcg_90500 starfive_starlink_pmu tad'''.split()


def test_each_driver_binds():
    equal(set(PMUS) - set(os.listdir(DEVICES)), set())


def test_each_driver_takes_an_event():
    for pmu in PMUS:
        has(perfattr('run', '--pmu', pmu, f'{SPECS}/conformance/test-own-event'), 'pass:1')


main()

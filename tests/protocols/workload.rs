//! What the measures of mutual exclusion mean, whatever the algorithm.

use crate::support::sample;

#[test]
fn the_throughput_is_that_of_the_long_run_though_trials_are_short() {
    sample("token-ring --n 3 --delay exp:1 --trials 2e4").assert_mean("throughput", 1.0 / 1.1);
    sample("central-mutex --n 2 --load 0.001 --delay const:1 --trials 2e4").assert_mean("throughput", 2.0 / 1002.1);
    sample("lamport --n 5 --cs-time 1e6 --delay const:1 --trials 100").assert_claims(&["lamport-high-throughput"]);
}

#[test]
fn a_holder_that_enters_again_and_again_does_not_fill_a_trial() {
    for point in ["suzuki-kasami --n 2 --delay exp:1", "raymond --n 3"] {
        let long = sample(&format!("{point} --warm-up 100 --entries 1e6 --trials 4"));
        let usual = sample(&format!("{point} --trials 1000"));
        // The long run is good to about 0.2%, which is a tenth of what these intervals allow.
        for measure in ["messages", "response_time", "throughput"] {
            usual.assert_mean(measure, long.mean(measure));
        }
    }
    let busy = sample("suzuki-kasami --n 7 --load 100 --cs-time 0.001 --delay const:1 --trials 10");
    assert_eq!(busy.assert_sound().mean("messages"), 7.0);
}

#[test]
fn neither_short_stays_nor_long_pauses_use_up_the_cap() {
    sample("suzuki-kasami --n 5 --cs-time 0.00001 --delay const:1 --trials 2").assert_sound();
    sample("token-ring --n 5 --load 0.00001 --delay const:1 --trials 2").assert_sound();
}

#[test]
fn a_fault_shows_in_the_means_however_late_it_is() {
    assert_eq!(sample("lamport --n 5 --faults crash:all@500 --trials 20").censored(), 20);
    let results = sample("token-ring --n 5 --delay const:1 --faults crash:leader@500 --trials 20");
    assert!(results.assert_sound().mean("messages") > 1.0);
}

#[test]
fn a_fault_within_the_warm_up_keeps_the_start_up_out_of_the_means() {
    let point = "suzuki-kasami --n 5 --cs-time 0.01 --delay const:1 --trials 50";
    let faultless = sample(&format!("{point} --faults none"));
    let paused = sample(&format!("{point} --faults pause:4@0+resume@0.001"));
    for measure in ["messages", "response_time", "throughput"] {
        assert!((paused.mean(measure) / faultless.mean(measure) - 1.0).abs() < 1e-6, "{measure}");
    }
}

#[test]
fn a_fault_without_a_time_comes_after_the_warm_up() {
    let paused = sample("suzuki-kasami --n 5 --cs-time 0.01 --delay const:1 --faults pause:4+resume --trials 50");
    paused.assert_sound();
    // The first holder's early entries, which cost no message, would bring this far down.
    assert!(paused.mean("messages") > 4.9);
    assert!(paused.mean("throughput") < 1.0 / 1.01);
}

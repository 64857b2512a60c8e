//! A vector of any size reaches a bot, whoever starts it.

use tunefarm_runner::MAX_VARIABLES;

use crate::experiment::Experiment;

#[test]
fn as_many_values_as_fit_are_in_the_environment() {
    let mut experiment = Experiment::with_script("test $TUNE_WEIGHT_9998_ = 9998.5");
    experiment.weights = MAX_VARIABLES - 1;
    experiment.succeeds();
}

#[test]
fn more_values_are_only_in_files() {
    let script = r#"set -e
        test -z "$TUNE_WEIGHT_0_"
        grep -qF '"weight[99998]":99998.5' tune.json
        cd /
        grep -qx TUNE_WEIGHT_99998_=99998.5 "$TUNEFARM_VALUES"
        yes UP | head -100"#;
    let mut experiment = Experiment::new("sh bot.sh", &[("bot.sh", script)]);
    experiment.weights = 99_999;
    experiment.succeeds();
}

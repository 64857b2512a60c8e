//! Builds and runs a source with the default commands of its language.

use std::process::Command;

use tunefarm_marks::{Mark, Syntax};

/// The variable that gives `mark` a value in a tunable build.
pub fn variable(mark: &Mark, value: f64) -> (String, String) {
    let name = (mark.name.to_uppercase()).replace(|it: char| !it.is_alphanumeric(), "_");
    (format!("TUNE_{name}"), value.to_string())
}

/// What the program prints. The first of `files` is its main source.
///
/// It must print the same if the variables are in a file.
pub fn output(files: &[(&str, Vec<u8>)], environment: &[(String, String)]) -> String {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let (name, text) = &files[0];
    let run = |words: &[String], environment: &[(String, String)]| {
        let words: Vec<String> = words
            .iter()
            .map(|word| word.replace("{source}", name))
            .collect();
        let output = Command::new(&words[0])
            .args(&words[1..])
            .current_dir(&folder)
            .envs(environment.to_vec())
            .output()
            .unwrap();
        let [stdout, stderr, text] =
            [&output.stdout, &output.stderr, text].map(|it| String::from_utf8_lossy(it));
        assert!(output.status.success(), "{text}\n{stderr}{stdout}");
        stdout.into_owned()
    };
    let commands = Syntax::of(name).unwrap().commands(text);
    if !commands.build.is_empty() {
        run(&commands.build, &[]);
    }
    let printed = run(&commands.run, environment);
    if !environment.is_empty() {
        let lines = environment
            .iter()
            .map(|(name, text)| format!("{name}={text}\n"));
        std::fs::write(folder.path().join("values"), lines.collect::<String>()).unwrap();
        let file = ("TUNEFARM_VALUES".to_owned(), "values".to_owned());
        assert_eq!(run(&commands.run, &[file]), printed);
    }
    printed
}

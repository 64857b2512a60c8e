//! The default commands that build and run a source.

use crate::file::File;
use crate::language::Language;
use crate::syntax::Syntax;

/// Gives a script the functions that CodinGame's JavaScript has, and then runs it.
const NODE_LOADER: &str = "const fs = require('fs'), chunk = Buffer.alloc(65536); let unread = ''; \
    globalThis.print = console.log; globalThis.printErr = console.error; \
    globalThis.readline = () => { \
    while (!unread.includes('\\n')) { \
    const count = fs.readSync(0, chunk); \
    if (count === 0) process.exit(); \
    unread += chunk.toString('utf8', 0, count); } \
    const end = unread.indexOf('\\n'), line = unread.slice(0, end); \
    unread = unread.slice(end + 1); return line; }; \
    process.argv[1] = require('path').resolve(process.argv[1].replace(/\\.ts$/i, '.js')); \
    require('module').runMain();";
/// `tsc` writes its output even if it finds errors of type, such as the undeclared `readline`.
const TYPESCRIPT_BUILD: &str =
    r#"tsc --target es2020 --module commonjs --skipLibCheck "$0" || test -f "${0%.*}.js""#;
/// The project has every C# file of the folder, and targets the installed version of .NET.
const CSHARP_BUILD: &str = "echo '<Project Sdk=\"Microsoft.NET.Sdk\"><PropertyGroup>\
    <OutputType>Exe</OutputType>\
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>\
    <UseAppHost>false</UseAppHost><AllowUnsafeBlocks>true</AllowUnsafeBlocks>\
    <InvariantGlobalization>true</InvariantGlobalization><NuGetAudit>false</NuGetAudit>\
    </PropertyGroup></Project>' > tunefarm-bot.csproj && \
    DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
    dotnet build tunefarm-bot.csproj --disable-build-servers -c Release -v quiet -o out";

/// `{source}` stands for the name of the source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commands {
    /// It is empty if no build is needed.
    pub build: Vec<String>,
    pub run: Vec<String>,
}

impl Syntax {
    /// The default commands for the source `text`.
    pub fn commands(self, text: &[u8]) -> Commands {
        let words = |command: &'static str| command.split(' ').collect::<Vec<_>>();
        let released = |language: Language| (language.build().to_vec(), language.run().to_vec());
        let node = vec!["node", "-e", NODE_LOADER, "{source}"];
        let main_class;
        let (build, run) = match self {
            Self::Cpp => released(Language::Cpp),
            Self::Rust => released(Language::Rust),
            Self::Python => released(Language::Python),
            Self::C => (
                words("gcc -std=gnu17 -O2 -pthread -o bot -x c {source} -lm"),
                words("./bot"),
            ),
            Self::CSharp => (
                vec!["sh", "-c", CSHARP_BUILD],
                words("dotnet out/tunefarm-bot.dll"),
            ),
            Self::Go => (words("go build -o bot {source}"), words("./bot")),
            Self::Java => {
                main_class = java_main_class(text).unwrap_or_else(|| "Player".to_owned());
                let build = words("javac -encoding UTF-8 -d classes {source}");
                (build, vec!["java", "-cp", "classes", &main_class])
            }
            Self::JavaScript => (Vec::new(), node),
            Self::Kotlin => (
                words("kotlinc {source} -include-runtime -d bot.jar"),
                words("java -jar bot.jar"),
            ),
            Self::TypeScript => (vec!["sh", "-c", TYPESCRIPT_BUILD, "{source}"], node),
        };
        let [build, run] = [build, run].map(|words| words.into_iter().map(str::to_owned).collect());
        Commands { build, run }
    }
}

/// The full name of the class that has the method `main`. If several do, CodinGame's `Player` wins.
fn java_main_class(text: &[u8]) -> Option<String> {
    let file = File::parse(Syntax::Java, text).ok()?;
    let tree = &file.tree;
    let is_main = |&node: &usize| {
        file.name_of_function(node)
            .is_some_and(|it| tree.text(it) == "main")
    };
    let class_of = |method| {
        let classes = tree
            .ancestors(method)
            .skip(1)
            .filter_map(|node| tree.child(node, "name"));
        let mut names: Vec<&str> = classes.map(|name| tree.node_text(name)).collect();
        names.reverse();
        names.join("$")
    };
    let class = (0..tree.nodes.len())
        .filter(is_main)
        .map(class_of)
        .min_by_key(|it| it != "Player")?;
    let package = tree
        .nodes
        .iter()
        .find(|node| node.kind == "package_declaration");
    let package = package.and_then(|node| node.children.get(1));
    Some(package.map_or(class.clone(), |&name| {
        format!("{}.{class}", tree.node_text(name))
    }))
}

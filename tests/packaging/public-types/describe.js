// Reads an installed package's types into facts: lines of text, each of which stays as it is for
// as long as the part that it describes does.

import { createRequire } from "node:module";
import { join } from "node:path";
import { providePackagingTools } from "../../../scripts/setup/consumers.ts";
import { installedProject } from "../support/project.js";
import { SUBPATHS } from "../support/subpaths.js";

const tools = providePackagingTools();

// TypeScript 5, because 7 has no stable compiler API.
const ts = createRequire(join(tools, "package.json"))("typescript");

const OPTIONS = {
  module: ts.ModuleKind.NodeNext,
  target: ts.ScriptTarget.ES2023,
  strict: true,
  typeRoots: [join(tools, "node_modules/@types")],
  types: ["node"],
};

// Other packages' files are parsed once, which is most of the work.
const host = ts.createCompilerHost(OPTIONS);
const parse = host.getSourceFile;
const parsed = new Map();
host.getSourceFile = (path, ...rest) => {
  if (!path.startsWith(join(tools, "node_modules"))) return parse(path, ...rest);
  if (!parsed.has(path)) parsed.set(path, parse(path, ...rest));
  return parsed.get(path);
};

const printer = ts.createPrinter({ removeComments: true });

/** A project that has the tarball, and finds Node's types. */
export function typedProject(t) {
  return installedProject(t, { parent: tools });
}

/**
 * Maps "<subpath> <name>" to facts, for every export and every type that an export mentions. What
 * several subpaths share is described under the first. Throws if the types do not compile.
 */
export function describeTypes(project) {
  const { program, modules } = compile(project);
  const checker = program.getTypeChecker();
  const resolve = (symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

  const described = new Map();
  const homes = new Map();
  const add = (key, facts) => described.set(key, [...(described.get(key) ?? []), ...facts]);

  for (const [subpath, module] of modules) {
    for (const exported of checker.getExportsOfModule(module)) {
      const symbol = resolve(exported);
      const key = `${subpath} ${exported.name}`;
      const isTypeOnly = exported.declarations.some(ts.isTypeOnlyExportDeclaration);
      const isValue = !isTypeOnly && symbol.flags & ts.SymbolFlags.Value;
      const home = homes.get(symbol);
      add(key, [`exported as a ${isValue ? "value" : "type"}${home ? `: ${home}` : ""}`]);
      if (!home) homes.set(symbol, key);
    }
  }

  // Iteration also reaches the entries that are added on the way.
  for (const [symbol, key] of homes) {
    const [subpath] = key.split(" ");
    for (const declaration of symbol.declarations.filter(isOurs)) {
      add(key, factsOf(declaration));
      for (const name of identifiersIn(declaration)) {
        const local = checker.getSymbolAtLocation(name);
        const used = local && resolve(local);
        if (!used || homes.has(used)) continue;
        if (used.declarations?.some((node) => isOurs(node) && isTopLevel(node))) {
          homes.set(used, `${subpath} ${used.name}`);
        } else if (local !== used) {
          const from = ts.findAncestor(local.declarations[0], ts.isImportDeclaration);
          if (from) add(key, [`takes ${local.name} from ${from.moduleSpecifier.getText()}`]);
        }
      }
    }
  }
  return new Map(
    [...described.keys()].sort().map((key) => [key, [...new Set(described.get(key))]]),
  );
}

function compile(project) {
  project.write({ "all.ts": SUBPATHS.map((subpath) => `import "${subpath}";\n`).join("") });
  const program = ts.createProgram([project.path("all.ts")], OPTIONS, host);

  const errors = program
    .getSourceFiles()
    .filter(isOurs)
    .flatMap((file) => program.getSemanticDiagnostics(file));
  if (errors.length > 0) {
    throw new Error(ts.formatDiagnostics(errors, host));
  }

  const modules = program
    .getSourceFile(project.path("all.ts"))
    .statements.map(({ moduleSpecifier }) => [
      moduleSpecifier.text,
      program.getTypeChecker().getSymbolAtLocation(moduleSpecifier),
    ]);
  return { program, modules };
}

function isOurs(node) {
  return node.getSourceFile().fileName.includes("/node_modules/hookward/");
}

function isTopLevel(node) {
  return ts.isVariableDeclaration(node) || node.parent === node.getSourceFile();
}

function identifiersIn(node) {
  if (ts.isIdentifier(node)) return [node];
  const found = [];
  node.forEachChild((child) => void found.push(...identifiersIn(child)));
  return found;
}

/** Members and alternatives get a line each, so that adding one changes no other line. */
function factsOf(node) {
  const list = (nodes = []) => nodes.map(print);
  const generics = node.typeParameters ? `<${list(node.typeParameters).join(", ")}>` : "";

  if (ts.isInterfaceDeclaration(node) || ts.isClassDeclaration(node)) {
    const isAbstract = ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Abstract;
    const kind = ts.isClassDeclaration(node) ? "class" : "interface";
    const head = `${isAbstract ? "abstract " : ""}${kind}${generics}`;
    return [[head, ...list(node.heritageClauses)].join(" "), ...node.members.map(memberFact)];
  }
  if (ts.isTypeAliasDeclaration(node)) {
    const alternatives = ts.isUnionTypeNode(node.type) ? node.type.types : [node.type];
    return [`type${generics}`, ...list(alternatives).map((text) => `| ${text}`)];
  }
  if (ts.isVariableDeclaration(node) && node.type && isReadonlyTuple(node.type)) {
    return ["readonly list", ...list(node.type.type.elements).map((text) => `holds ${text}`)];
  }
  return [print(node)];
}

function memberFact(member) {
  const isRequired = ts.isInterfaceDeclaration(member.parent) && !member.questionToken;
  return `${isRequired ? "requires" : "has"} ${print(member)}`;
}

function isReadonlyTuple(type) {
  return ts.isTypeOperatorNode(type) && ts.isTupleTypeNode(type.type);
}

function print(node) {
  return printer
    .printNode(ts.EmitHint.Unspecified, node, node.getSourceFile())
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^(export |declare )+|;$/g, "");
}

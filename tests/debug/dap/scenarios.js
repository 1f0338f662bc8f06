// Drives `tunan dap` with VS Code's own test client: node scenarios.js NAME LAUNCH_JSON [ARGUMENT...]
'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { DebugClient } = require('@vscode/debugadapter-testsupport');

const client = new DebugClient('tunan', 'dap', 'tunan');
const launch = JSON.parse(process.argv[3]);
const events = [];
let output = '';

for (const name of ['initialized', 'stopped', 'exited', 'terminated', 'breakpoint'])
    client.on(name, (event) => events.push(event));
client.on('output', (event) => (output += event.body.output));

const ask = async (command, args) => (await client.send(command, args)).body;

async function until(condition) {
    for (const deadline = Date.now() + 180000; !condition(); ) {
        assert(Date.now() < deadline, `timed out waiting for ${condition}\n${output}`);
        await new Promise((resolve) => setTimeout(resolve, 20));
    }
}

async function next(name, reason) {
    const find = () => events.findIndex((event) => event.event === name && (!reason || event.body.reason === reason));
    await until(() => find() >= 0);
    return events.splice(find(), 1)[0].body;
}

async function begin(configure = () => {}) {
    await client.initializeRequest();
    await ask(launch.pid || launch.job ? 'attach' : 'launch', launch);
    await next('initialized');
    await configure();
    await ask('configurationDone');
}

const breakAt = (...names) => ask('setFunctionBreakpoints', { breakpoints: names.map((name) => ({ name })) });
const stack = async ({ threadId }) => (await ask('stackTrace', { threadId })).stackFrames;
const members = async ({ variablesReference }, range) => (await ask('variables', { variablesReference, ...range })).variables;
const scopes = async (frame) => (await ask('scopes', { frameId: frame.id })).scopes;
const locals = async (frame) => members((await scopes(frame))[0]);
const named = (variables, name) => variables.find((variable) => variable.name === name);
const pairs = (variables) => variables.map(({ name, value }) => `${name}=${value}`);
const evaluate = (expression, frame) => ask('evaluate', { expression, frameId: frame?.id, context: 'repl' });

const scenarios = {
    async stepping(path, line) {
        const set = (breakpoints) => ask('setBreakpoints', { source: { path }, breakpoints });
        await begin(async () => assert((await set([{ line: +line, condition: 'i == 3' }])).breakpoints[0].verified));
        let stop = await next('stopped', 'breakpoint');
        const [frame] = await stack(stop);
        assert.deepEqual([frame.name, frame.line, frame.source.path], ['sum', +line, path]);
        const variables = await locals(frame);
        assert.deepEqual(pairs(await members(named(variables, 'corner'))), ['x=3', 'y=4']);
        assert.deepEqual(pairs(await members(named(variables, 'squares'), { start: 1, count: 2 })), ['1=1', '2=4']);
        await ask('setVariable', { variablesReference: (await scopes(frame))[0].variablesReference, name: 'count', value: '1 + 2' });
        await assert.rejects(evaluate('nothing', frame), /No symbol/);
        await ask('stepIn', stop);
        assert.equal((await stack(await next('stopped', 'step')))[0].name, 'square');
        await assert.rejects(scopes(frame), /belongs to an earlier stop/);
        await ask('next', stop);
        assert.equal((await evaluate('result', (await stack(await next('stopped', 'step')))[0])).result, '9');
        await ask('stepOut', stop);
        stop = await next('stopped', 'step');
        assert.match(stop.text, /returned 9/);
        await ask('continue', stop);
        assert.equal((await next('exited')).exitCode, 0);
        await next('terminated');
        assert.match(output, /total 14\n/);
    },

    async machine() {
        await begin();
        const stop = await next('stopped', 'entry');
        const [frame] = await stack(stop);
        assert.equal(frame.name, 'main');
        const here = frame.instructionPointerReference;
        const registers = await members((await scopes(frame))[1]);
        assert(registers.some(({ name, value }) => /^(rip|pc)$/.test(name) && value.startsWith(here)));
        const { instructions } = await ask('disassemble', { memoryReference: here, instructionOffset: -2, instructionCount: 5 });
        assert.deepEqual([instructions.length, instructions[2].address, instructions[2].symbol], [5, here, 'main']);
        const { memoryReference } = await evaluate('argv[1]', frame);
        assert.equal(atob((await ask('readMemory', { memoryReference, offset: 1, count: 2 })).data), 'um');
        assert.equal((await ask('readMemory', { memoryReference: '0x0', count: 4 })).unreadableBytes, 4);
        await ask('next', { ...stop, granularity: 'instruction' });
        assert.equal((await stack(await next('stopped', 'step')))[0].instructionPointerReference, instructions[3].address);
        const instructionReference = instructions[4].address;
        assert((await ask('setInstructionBreakpoints', { breakpoints: [{ instructionReference }] })).breakpoints[0].verified);
        await ask('continue', stop);
        assert.equal((await stack(await next('stopped', 'breakpoint')))[0].instructionPointerReference, instructionReference);
        const { dataId } = await ask('dataBreakpointInfo', { name: 'total' });
        await ask('setDataBreakpoints', { breakpoints: [{ dataId }] });
        await ask('continue', stop);
        assert.match((await next('stopped', 'data breakpoint')).text, /0 -> 1/);
    },

    async containers(path, line) {
        await begin(() => ask('setBreakpoints', { source: { path }, breakpoints: [{ line: +line }] }));
        const variables = await locals((await stack(await next('stopped', 'breakpoint')))[0]);
        assert.deepEqual(pairs(await members(named(variables, 'copy'))), ['[0]=5', '[1]=6', '[2]=7']);
        assert.deepEqual(pairs(await members(named(variables, 'prices'))), ['[1]=10', '[2]=20']);
        const fields = await members(named(variables, 'this'));
        assert.deepEqual([fields.map(({ name }) => name), fields[0].value], [['owner', 'sizes'], '"ada"']);
    },

    async garbage(line) {
        await begin(() => breakAt(`garbage.cc:${line}`));
        const variables = await locals((await stack(await next('stopped', 'breakpoint')))[0]);
        assert.deepEqual(pairs(await members(named(variables, 'looped'))), ['...=<error: unreadable, or not constructed yet>']);
        assert.equal((await members(named(variables, 'many'))).length, 100);
        for (const name of ['endless', 'deep']) assert.equal((await members(named(variables, name))).at(-1).name, '...');
        assert(named(variables, 'sound').value.endsWith('{[1] = 10, [2] = 20}'));
    },

    async long(loop, bottom) {
        await begin(() => ask('setFunctionBreakpoints', { breakpoints: [{ name: `values.cc:${loop}`, condition: 'i == 0' }, { name: `values.cc:${bottom}` }] }));
        let stop = await next('stopped', 'breakpoint');
        const [frame] = await stack(stop);
        const variables = await locals(frame);
        const second = (await members(named(variables, 'many'))).at(-1);
        assert.deepEqual(pairs([second]), ['...=more, after the first 1000']);
        const third = (await members(second)).at(-1);
        assert.equal((await members(third)).at(-1).name, '[2099]');
        await ask('setVariable', { variablesReference: third.variablesReference, name: '[2050]', value: '77' });
        assert.deepEqual(pairs(await members(named(variables, 'squares'), { start: 700, count: 2 })), ['[700]=490000', '[701]=491401']);

        const watch = (expression, context = 'watch') => ask('evaluate', { expression, frameId: frame.id, context });
        for (const expression of ['--i', 'i = 2', 'i <<= 1', 'i /= 2', '$sp = 0', '"=", i += 1', '(bump)()', 'record.a ? bump() : 0'])
            await assert.rejects(watch(expression, 'hover'), /change the program/, expression);
        assert.equal((await watch("(long)(i <= 1 && i != '=') + sizeof(record.a)")).result, '5');
        await assert.rejects(watch('*(int *)0'), /Cannot access memory/);
        assert.equal((await watch('field')).indexedVariables, 600);
        await assert.rejects(evaluate('bump() + block()', frame), /was cancelled/);

        const slice = [{ first: 0, count: 3 }, { first: 0, count: 4 }, { first: 0, count: 5 }];
        await assert.rejects(ask('tunan/array', { expression: 'cube', slice }), /more than two dimensions/);
        await assert.rejects(ask('tunan/array', { expression: 'cube', slice: [] }), /each of the array's 3/);
        const { cells } = await ask('tunan/array', { expression: 'wave' });
        assert(cells.length <= 1024);
        assert.deepEqual(cells.flat().filter(({ number }) => !(number <= 1)).map(({ at }) => at), [[123457], [250001]]);

        await ask('continue', stop);
        stop = await next('stopped', 'breakpoint');
        assert.match(output, /ada y 2 1 77/);
        const { stackFrames, totalFrames } = await ask('stackTrace', { threadId: stop.threadId, startFrame: 250, levels: 20 });
        assert(stackFrames.length === 20 && totalFrames > 270);
        const whole = await stack(stop);
        assert.deepEqual([whole.length, whole.at(-1).presentationHint], [10001, 'label']);
        assert.equal((await ask('stackTrace', { threadId: stop.threadId, startFrame: 10000 })).stackFrames.at(-1).name, 'main');
    },

    async blocked() {
        await begin(() => breakAt('main'));
        const first = await next('stopped');
        assert((await ask('setFunctionBreakpoints', { breakpoints: [{ name: 'sum', condition: '(int)pause()' }] })).breakpoints[0].verified);
        await ask('continue', first);
        const stop = await next('stopped');
        assert.match(stop.text, /in a condition, the call had not returned after 1 s/);
        const [frame] = await stack(stop);
        await assert.rejects(evaluate('(int)pause()', frame), /was cancelled/);
        assert.equal((await evaluate('count', frame)).result, '5');
        await ask('continue', stop);
        assert.equal((await next('exited')).exitCode, 0);
    },

    async redirected() {
        await begin();
        await next('terminated');
        assert.doesNotMatch(output, /heard/);
    },

    // Any kind of target that is running `spin`.
    async running() {
        await begin();
        if (!launch.pid) await until(() => output.includes('spinning'));
        await breakAt('tick');
        const stop = await next('stopped', 'breakpoint');
        assert.deepEqual((await stack(stop)).slice(0, 2).map(({ name }) => name), ['tick', 'spin']);
        assert.equal((await ask('threads')).threads.length, 2);
        await breakAt();
        await ask('continue', stop);
        await ask('pause', stop);
        assert((await next('stopped', 'pause')).allThreadsStopped);
    },

    async crash(line) {
        await begin();
        const stop = await next('stopped', 'exception');
        assert.match(stop.text, /SIGSEGV/);
        assert.equal((await stack(stop))[0].line, +line);
    },

    async ranks(line) {
        await begin(() => breakAt(`job.c:${line}`));
        const values = {};
        let stop;
        for (let i = 0; i < 3; i++) {
            stop = await next('stopped', 'breakpoint');
            const { name } = (await ask('threads')).threads.find(({ id }) => id === stop.threadId);
            values[name] = named(await locals((await stack(stop))[0]), 'x').value;
        }
        assert.deepEqual(values, { 'rank 0, thread 1': '42', 'rank 1, thread 1': '42', 'rank 2, thread 1': '7' });
        assert.equal((await evaluate('`print x')).result, '[0-1] x = 42\n[2] x = 7');
        await ask('next', { ...stop, singleThread: true });
        assert.equal((await next('stopped', 'step')).threadId, stop.threadId);
        assert.equal((await evaluate('`status')).result.match(/step|breakpoint/g).length, 2);
        await ask('continue', stop);
        assert.equal((await next('exited')).exitCode, 0);
        assert.match(output, /\[2\] rank 2 is done/);
    },

    async opencl(path) {
        const set = (breakpoints) => ask('setBreakpoints', { source: { path }, breakpoints });
        const scope = async (frame, name) => members(named(await scopes(frame), name));
        await begin(() => set([{ line: 22, condition: 'i == 2' }, { line: 31 }]));
        assert((await next('breakpoint')).breakpoint.verified);
        const stop = await next('stopped', 'breakpoint');
        assert.match((await ask('threads')).threads[0].name, /kernel smooth, work-item \(2,0,0\)/);
        await ask('tunan/focus', { ...stop, global: [9, 0, 0] });
        await ask('stepIn', stop);
        await next('stopped', 'step');
        const [inner, outer] = await stack(stop);
        assert.deepEqual([inner.name, inner.line, inner.source.path, outer.name], ['blend', 7, path, 'smooth']);
        assert.equal(named(await locals(outer), 'i').value, '9');
        const window = named(await locals(inner), 'window');
        assert.deepEqual([window.type, window.indexedVariables], ['global float *', 8]);
        assert.deepEqual(pairs(await members(window, { start: 1, count: 2 })), ['1=81', '2=100']);
        await ask('setVariable', { variablesReference: window.variablesReference, name: '1', value: '2 * 0.5' });
        await assert.rejects(ask('evaluate', { expression: 'in[i] = 2', frameId: outer.id, context: 'watch' }), /change the program/);
        assert.equal((await evaluate('in[i]', outer)).result, '1');
        assert.deepEqual(pairs(await members(named(await scope(inner, 'Global and constant memory'), 'weights'))), ['0=0.25', '1=0.5', '2=0.25']);
        await ask('stepOut', stop);
        await next('stopped', 'step');
        await ask('next', stop);
        await next('stopped', 'step');
        const { buffers } = await ask('tunan/buffers', { name: 'out', changedOnly: true });
        assert.deepEqual(buffers[0].elements.at(-1), { index: 9, before: '0', after: '41.5' });
        await ask('continue', stop);
        assert.match((await next('stopped', 'exception')).text, /invalid-read/);
        await ask('continue', stop);
        await next('stopped', 'breakpoint');
        assert.match(named(await scope((await stack(stop))[0], 'Local memory'), 'tile').value, /^{0, 1.5, 4.5,/);
        await set([]);
        await ask('continue', stop);
        await next('terminated');
        assert.match(output, /smooth.cl:33: error: read-write race[^]*group 1 adds up to/);
    },

    async job() {
        await begin(() => breakAt('tick'));
        for (let i = 0; i < 2; i++) assert.equal((await stack(await next('stopped', 'breakpoint')))[0].name, 'tick');
        assert.deepEqual((await ask('tunan/state')).states, [{ ranks: '0-1', state: 'breakpoint' }]);
        assert.deepEqual((await ask('tunan/compare', { expression: 'size' })).values, [{ ranks: '0-1', value: '2', difference: null }]);
    },

    async refusals() {
        await client.initializeRequest();
        await assert.rejects(ask('stackTrace', { threadId: 1 }), /needs a launch/);
        await assert.rejects(ask('stepBack', {}), /does not support/);
        await assert.rejects(ask('launch', { program: './missing' }), /no such program/);
        await assert.rejects(ask('launch', { ...launch, args: 'a b' }), /must be a list/);
        await assert.rejects(ask('launch', { ...launch, stdout: 'no/folder' }), /cannot write the program's output/);
        await assert.rejects(ask('launch', { ...launch, core: 'core', stdin: 'single' }), /cannot be redirected/);
        await begin(async () => {
            const { breakpoints } = await ask('setFunctionBreakpoints', { breakpoints: [{ name: 'sum', condition: '(' }, { name: 'none' }] });
            assert.deepEqual(breakpoints.map(({ verified }) => verified), [false, false]);
            await assert.rejects(ask('continue', { threadId: 99 }), /no thread 99/);
        });
        await next('terminated');
    },
};

async function main() {
    await client.start();
    const ended = once(client._adapterProcess, 'exit');
    await scenarios[process.argv[2]](...process.argv.slice(4));
    await ask('disconnect');
    assert.deepEqual(await ended, [0, null]);
}

main().catch((error) => {
    console.error(error, output);
    process.exit(1);
});

//! Writing ONNX files, and reading their constants. The messages are the few parts of `onnx.proto` that they need, with its field numbers.

use std::collections::HashSet;
use std::ops::Range;

use ndarray::{ArrayView1, ArrayView2, ArrayViewD, Dimension as _};
use prost::Message;

const IR_VERSION: i64 = 7;
const OPSET: i64 = 13;
/// The codes for a tensor of floats, and for an attribute that is one integer.
const FLOAT: i32 = 1;
const INTEGER: i32 = 2;
/// The code for a tensor of 64-bit integers.
const INT64: i32 = 7;

/// A model under construction, from one `[batch, n]` input to one output. Values are known by name.
pub struct Builder {
    graph: Graph,
    /// Those that are among its constants.
    integers: HashSet<usize>,
}

impl Builder {
    pub const INPUT: &str = "input";

    pub fn new(inputs: usize) -> Self {
        let graph = Graph {
            name: env!("CARGO_PKG_NAME").into(),
            input: vec![batch_of(Self::INPUT, inputs)],
            ..Graph::default()
        };
        Self { graph, integers: HashSet::new() }
    }

    pub fn constant(&mut self, values: ArrayViewD<f32>) -> String {
        let name = format!("constant{}", self.graph.initializer.len());
        self.graph.initializer.push(Tensor {
            dims: values.dim().slice().iter().map(|&side| side as i64).collect(),
            data_type: FLOAT,
            name: name.clone(),
            raw_data: values.iter().flat_map(|value| value.to_le_bytes()).collect(),
        });
        name
    }

    pub fn apply(&mut self, operator: &str, inputs: &[&str]) -> String {
        self.push(operator, inputs, None)
    }

    /// `input · weights + biases`.
    pub fn dense(
        &mut self,
        input: &str,
        weights: ArrayView2<f32>,
        biases: ArrayView1<f32>,
    ) -> String {
        let [weights, biases] = [weights.into_dyn().reborrow(), biases.into_dyn().reborrow()]
            .map(|values| self.constant(values));
        self.apply("Gemm", &[input, &weights, &biases])
    }

    /// Some of a value's columns.
    pub fn columns(&mut self, value: &str, columns: Range<usize>) -> String {
        let [start, end, axis] = [columns.start, columns.end, 1].map(|number| self.integer(number));
        self.apply("Slice", &[value, &start, &end, &axis])
    }

    /// The rows of a table at some indices, which are floats.
    pub fn rows(&mut self, table: ArrayView2<f32>, indices: &str) -> String {
        let (table, to) = (
            self.constant(table.into_dyn()),
            Attribute { name: "to".into(), i: INT64.into(), r#type: INTEGER },
        );
        let indices = self.push("Cast", &[indices], Some(to));
        self.apply("Gather", &[&table, &indices])
    }

    fn integer(&mut self, number: usize) -> String {
        let (name, raw_data) = (format!("integer{number}"), (number as i64).to_le_bytes().into());
        if self.integers.insert(number) {
            let tensor = Tensor { dims: vec![1], data_type: INT64, name: name.clone(), raw_data };
            self.graph.initializer.push(tensor);
        }
        name
    }

    /// The columns of some values, side by side.
    pub fn join(&mut self, values: &[&str]) -> String {
        self.push("Concat", values, Some(Attribute { name: "axis".into(), i: 1, r#type: INTEGER }))
    }

    fn push(&mut self, operator: &str, inputs: &[&str], attribute: Option<Attribute>) -> String {
        let name = format!("value{}", self.graph.node.len());
        let input = inputs.iter().map(|&name| name.into()).collect();
        let (output, op_type) = (vec![name.clone()], operator.into());
        self.graph.node.push(Node { input, output, op_type, attribute });
        name
    }

    /// The file, whose output is the last value made.
    pub fn finish(mut self, outputs: usize) -> Vec<u8> {
        self.graph
            .node
            .iter_mut()
            .rev()
            .take(1)
            .for_each(|last| last.output = vec!["output".into()]);
        self.graph.output = vec![batch_of("output", outputs)];
        let model = Model {
            ir_version: IR_VERSION,
            producer_name: env!("CARGO_PKG_NAME").into(),
            graph: Some(self.graph),
            opset_import: vec![OperatorSet { version: OPSET }],
        };
        model.encode_to_vec()
    }
}

/// A model's constants, in order, read as floats. `None` if it cannot be decoded.
pub fn constants(file: &[u8]) -> Option<Vec<Vec<f32>>> {
    let floats = |tensor: &Tensor| {
        tensor.raw_data.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
    };
    Some(Model::decode(file).ok()?.graph?.initializer.iter().map(floats).collect())
}

fn batch_of(name: &str, width: usize) -> ValueInfo {
    let dim = vec![
        Dimension { dim_param: Some("batch".into()), dim_value: None },
        Dimension { dim_param: None, dim_value: Some(width as i64) },
    ];
    let tensor_type = Some(TensorType { elem_type: FLOAT, shape: Some(Shape { dim }) });
    ValueInfo { name: name.into(), r#type: Some(Type { tensor_type }) }
}

#[derive(Message)]
struct Model {
    #[prost(int64, tag = 1)]
    ir_version: i64,
    #[prost(string, tag = 2)]
    producer_name: String,
    #[prost(message, optional, tag = 7)]
    graph: Option<Graph>,
    #[prost(message, repeated, tag = 8)]
    opset_import: Vec<OperatorSet>,
}

#[derive(Message)]
struct OperatorSet {
    #[prost(int64, tag = 2)]
    version: i64,
}

#[derive(Message)]
struct Graph {
    #[prost(message, repeated, tag = 1)]
    node: Vec<Node>,
    #[prost(string, tag = 2)]
    name: String,
    #[prost(message, repeated, tag = 5)]
    initializer: Vec<Tensor>,
    #[prost(message, repeated, tag = 11)]
    input: Vec<ValueInfo>,
    #[prost(message, repeated, tag = 12)]
    output: Vec<ValueInfo>,
}

#[derive(Message)]
struct Node {
    #[prost(string, repeated, tag = 1)]
    input: Vec<String>,
    #[prost(string, repeated, tag = 2)]
    output: Vec<String>,
    #[prost(string, tag = 4)]
    op_type: String,
    #[prost(message, optional, tag = 5)]
    attribute: Option<Attribute>,
}

#[derive(Message)]
struct Attribute {
    #[prost(string, tag = 1)]
    name: String,
    #[prost(int64, tag = 3)]
    i: i64,
    #[prost(int32, tag = 20)]
    r#type: i32,
}

#[derive(Message)]
struct Tensor {
    #[prost(int64, repeated, packed = "false", tag = 1)]
    dims: Vec<i64>,
    #[prost(int32, tag = 2)]
    data_type: i32,
    #[prost(string, tag = 8)]
    name: String,
    #[prost(bytes, tag = 9)]
    raw_data: Vec<u8>,
}

#[derive(Message)]
struct ValueInfo {
    #[prost(string, tag = 1)]
    name: String,
    #[prost(message, optional, tag = 2)]
    r#type: Option<Type>,
}

#[derive(Message)]
struct Type {
    #[prost(message, optional, tag = 1)]
    tensor_type: Option<TensorType>,
}

#[derive(Message)]
struct TensorType {
    #[prost(int32, tag = 1)]
    elem_type: i32,
    #[prost(message, optional, tag = 2)]
    shape: Option<Shape>,
}

#[derive(Message)]
struct Shape {
    #[prost(message, repeated, tag = 1)]
    dim: Vec<Dimension>,
}

#[derive(Message)]
struct Dimension {
    #[prost(int64, optional, tag = 1)]
    dim_value: Option<i64>,
    #[prost(string, optional, tag = 2)]
    dim_param: Option<String>,
}

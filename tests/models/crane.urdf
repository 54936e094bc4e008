<?xml version="1.0"?>
<!-- A crane with every kind of hinge and slide, turned frames, and masses welded on. -->
<robot name="crane">
  <material name="yellow"><color rgba="0.9 0.7 0.1 1"/></material>

  <link name="base">
    <inertial>
      <origin xyz="0.02 0 0.05"/>
      <mass value="20"/>
      <inertia ixx="0.7" ixy="0" ixz="0" iyy="0.7" iyz="0" izz="1.2"/>
    </inertial>
    <visual><geometry><box size="0.8 0.8 0.2"/></geometry><material name="yellow"/></visual>
    <collision><geometry><box size="0.8 0.8 0.2"/></geometry></collision>
  </link>

  <joint name="luff" type="revolute">
    <parent link="tower"/><child link="jib"/>
    <origin xyz="0 0.02 0.6" rpy="0.1 -0.2 0.3"/>
    <axis xyz="0 2 0.5"/>
    <limit lower="-1.2" upper="-0.3" effort="40" velocity="2"/>
    <dynamics damping="0.5" friction="0.1"/>
  </joint>
  <link name="jib">
    <inertial>
      <origin xyz="0.2 0 0" rpy="0.4 0.5 -0.6"/>
      <mass value="1.5"/>
      <inertia ixx="0.02" ixy="0.002" ixz="-0.003" iyy="0.03" iyz="0.001" izz="0.025"/>
    </inertial>
    <visual>
      <origin xyz="0.2 0 0"/><geometry><box size="0.4 0.05 0.05"/></geometry>
      <material name="yellow"/>
    </visual>
    <collision><origin xyz="0.2 0 0"/><geometry><box size="0.4 0.05 0.05"/></geometry></collision>
  </link>

  <joint name="slew" type="continuous">
    <parent link="base"/><child link="tower"/>
    <origin xyz="0 0 0.05"/>
    <axis xyz="0 0 1"/>
    <limit effort="5" velocity="2"/>
    <dynamics damping="1"/>
  </joint>
  <link name="tower">
    <inertial>
      <origin xyz="0 0 0.3"/>
      <mass value="3"/>
      <inertia ixx="0.1" ixy="0" ixz="0" iyy="0.1" iyz="0" izz="0.01"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.3"/><geometry><cylinder radius="0.06" length="0.6"/></geometry>
      <material name="grey"><color rgba="0.4 0.4 0.4 1"/></material>
    </visual>
    <collision>
      <origin xyz="0 0 0.3"/><geometry><cylinder radius="0.06" length="0.6"/></geometry>
    </collision>
  </link>

  <joint name="tip_mount" type="fixed">
    <parent link="jib"/><child link="tip"/>
    <origin xyz="0.4 0 0" rpy="1 0 0.2"/>
  </joint>
  <link name="tip"/>

  <joint name="lamp_mount" type="fixed">
    <parent link="tip"/><child link="lamp"/>
    <origin xyz="0 0.05 0.02" rpy="0 0.7 0"/>
  </joint>
  <link name="lamp">
    <inertial>
      <origin xyz="0.01 0.02 0"/>
      <mass value="0.25"/>
      <inertia ixx="0.001" ixy="0" ixz="0" iyy="0.002" iyz="0" izz="0.0025"/>
    </inertial>
  </link>

  <joint name="reach" type="prismatic">
    <parent link="tip"/><child link="hook"/>
    <limit lower="0.05" upper="0.3" effort="20" velocity="1"/>
    <dynamics damping="5"/>
  </joint>
  <link name="hook">
    <inertial>
      <mass value="0.5"/>
      <inertia ixx="0.0005" ixy="0" ixz="0" iyy="0.0005" iyz="0" izz="0.0005"/>
    </inertial>
    <visual><geometry><sphere radius="0.05"/></geometry><material name="grey"/></visual>
    <collision><geometry><sphere radius="0.05"/></geometry></collision>
  </link>

  <joint name="trolley" type="planar">
    <parent link="base"/><child link="ballast"/>
    <origin xyz="-0.25 0 0.1"/>
    <axis xyz="0 0 1"/>
    <dynamics damping="10"/>
  </joint>
  <link name="ballast">
    <inertial>
      <origin xyz="0.01 0.03 0"/>
      <mass value="2"/>
      <inertia ixx="0.01" ixy="0" ixz="0" iyy="0.012" iyz="0" izz="0.015"/>
    </inertial>
  </link>
</robot>
